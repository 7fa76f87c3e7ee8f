// Adds two vectors of 50,000,000 floats on the chosen backend, and checks every sum. The kernel is part of the program,
// so it needs no compiler to run.

#include <cstddef>
#include <cstdio>
#include <exception>
#include <vector>

#include <gantry/gantry.hpp>

#include "vector_add.gantry.hpp"

int main() try {
  constexpr unsigned count = 50'000'000;
  constexpr unsigned block = 256;
  std::vector<float> a(count);
  std::vector<float> b(count);
  for (std::size_t i = 0; i < count; ++i) {
    a[i] = static_cast<float>(i % 9973) / 7;
    b[i] = static_cast<float>(i % 10007 + 1) / 3;
  }

  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  const gantry::Module module = device.load_module(kernels::vector_add());
  const auto add = module.kernel<void(const float*, const float*, float*, unsigned)>("add");

  auto on_device = stream.allocate<float>(count);
  stream.launch(add, {.grid = (count + block - 1) / block, .block = block}, stream.upload(a), stream.upload(b),
                on_device, count);
  const std::vector<float> sums = stream.download(on_device);

  unsigned right = 0;
  for (std::size_t i = 0; i < count; ++i) right += sums[i] == a[i] + b[i] ? 1U : 0U;
  std::printf("%u of %u sums are right on %s, %s\n", right, count, device.id().c_str(),
              device.properties().name.c_str());
  return right == count ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gantry-vector-add: %s\n", error.what());
  return 1;
}

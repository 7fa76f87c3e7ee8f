#include <cstdio>
#include <vector>

#include <gantry/gantry.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  const auto saxpy = device.load_module(argv[1]).kernel<void(int, float, const float*, float*)>(argv[2]);

  const int n = 1 << 20;
  const gantry::Buffer<float> x = stream.upload(std::vector<float>(n, 1.0F));
  gantry::Buffer<float> y = stream.allocate<float>(n);
  stream.fill(y, 2.0F);
  stream.launch(saxpy, gantry::cover(n), n, 3.0F, x, y);
  std::printf("the last value is %g\n", stream.download(y).back());
  return 0;
} catch (const gantry::Error& error) {
  std::puts(error.what());
  return 1;
}

// The file whose compilation bench/time-compiling times.

#include <gantry/gantry.hpp>

int main() {  // NOLINT(bugprone-exception-escape)
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  const auto saxpy = device.load_module("saxpy.cu").kernel<void(int, float, const float*, float*)>("saxpy");
  const int n = 1 << 20;
  const auto x = stream.allocate<float>(n);
  auto y = stream.allocate<float>(n);
  stream.launch(saxpy, gantry::cover(n), n, 3.0F, x, y);
  stream.synchronize();
}

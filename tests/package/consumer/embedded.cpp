#include <cstdio>
#include <vector>

#include <gantry/gantry.hpp>

#include "scale.gantry.hpp"

int main() try {
  const gantry::Device device = gantry::open({.bundle = mine::scale()});
  const gantry::Stream stream = device.create_stream();
  gantry::Buffer<int> value = stream.upload(std::vector{2});
  stream.launch(device.load_module(mine::scale()).kernel<void(int*)>("scale<int, 100>"), {}, value);
  std::printf("the value is %d\n", stream.read(value));
  return 0;
} catch (const gantry::Error& error) {
  std::puts(error.what());
  return 1;
}

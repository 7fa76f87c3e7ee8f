// usage: first-result DEVICE MODULE

#include <cstdio>
#include <exception>

#include <gantry/gantry.hpp>

#include "bench/raw_first_result.hpp"

int main(int argc, char** argv) try {
  using namespace bench;
  if (argc != 3) return 2;
  const gantry::Device device = gantry::open(argv[1]);
  const gantry::Stream stream = device.create_stream();
  const auto step = device.load_module(argv[2]).kernel<Step>("step");
  auto state = stream.allocate<std::uint32_t>(step_threads);
  stream.fill(state, 0);
  stream.launch(step, {.block = step_threads}, state, step_threads, step_factor, first_result);
  std::printf("%u\n", stream.download(state).back());
  return std::fflush(stdout);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

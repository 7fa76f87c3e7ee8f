#include "bench/tracing.hpp"

#include <stdexcept>

#include <gantry/profiler.hpp>

#include "bench/subject.hpp"

namespace bench {

std::vector<Result> measure_tracing(gantry::Device device) {
  constexpr unsigned launches = 200;
  const int rounds = device.properties().kind == gantry::DeviceKind::software ? 5 : 501;
  const gantry::Stream stream = device.create_stream();
  const auto step = device.load_module(kernel_folder() / "step.gantry").kernel<Step>("step");
  auto state = stream.upload(std::vector<std::uint32_t>(step_threads));
  std::uint32_t expected = 0;
  const auto burst = [&](bool has_ranges) {
    const Seconds time = time_of([&] {
      for (unsigned i = 0; i < launches; ++i) {
        std::optional<gantry::profiler::Range> range;
        if (has_ranges) range.emplace("step");
        stream.launch(step, {.block = step_threads}, state, step_threads, step_factor, i);
      }
    });
    for (unsigned i = 0; i < launches; ++i) expected = expected * step_factor + i;
    if (stream.read(state) != expected) throw std::runtime_error("traced launches gave a wrong result");
    return time / launches;
  };

  std::vector<Seconds> plain;
  std::vector<Seconds> in_ranges;
  std::vector<Seconds> traced;
  std::vector<Seconds> after;
  for (int round = 0; round < 2 * rounds; ++round) {
    for (const bool turn : {round % 2 == 0, round % 2 != 0}) (turn ? in_ranges : plain).push_back(burst(turn));
  }
  const auto repeat = [&](std::vector<Seconds>& times) {
    for (int round = 0; round < rounds; ++round) times.push_back(burst(false));
  };
  gantry::profiler::trace([&] { repeat(traced); });
  repeat(after);
  return {{device.id(), "launch in a range, untraced", median(in_ranges), median(plain), "the launch alone", 1.01},
          {device.id(), "launch in a trace", median(traced), median(plain), "one before it"},
          {device.id(), "launch after a trace", median(after), median(plain), "one before it"}};
}

}  // namespace bench

#include "bench/tracing.hpp"

#include <stdexcept>

#include <gantry/profiler.hpp>

#include "bench/subject.hpp"

namespace bench {

std::vector<Result> measure_tracing(gantry::Device device) {
  constexpr unsigned launches = 200;
  constexpr int bursts = 11;
  const int rounds = device.properties().kind == gantry::DeviceKind::software ? 1 : 15;
  const gantry::Stream stream = device.create_stream();
  const auto step = device.load_module(kernel_folder() / "step.gantry").kernel<Step>("step");
  auto state = stream.upload(std::vector<std::uint32_t>(step_threads));
  std::uint32_t expected = 0;
  const auto burst = [&](bool in_ranges) {
    const Seconds time = time_of([&] {
      for (unsigned i = 0; i < launches; ++i) {
        std::optional<gantry::profiler::Range> range;
        if (in_ranges) range.emplace("step");
        stream.launch(step, {.block = step_threads}, state, step_threads, step_factor, i);
      }
    });
    for (unsigned i = 0; i < launches; ++i) expected = expected * step_factor + i;
    if (stream.read(state) != expected) throw std::runtime_error("traced launches gave a wrong result");
    return time / launches;
  };

  std::vector<Seconds> before;
  std::vector<Seconds> traced;
  std::vector<Seconds> after;
  before.reserve(static_cast<std::size_t>(rounds) * bursts);
  for (int i = 0; i < rounds * bursts; ++i) before.push_back(burst(false));
  for (int round = 0; round < rounds; ++round) {
    gantry::profiler::trace([&] {
      for (int i = 0; i < bursts; ++i) traced.push_back(burst(false));
    });
    for (int i = 0; i < bursts; ++i) after.push_back(burst(true));
  }
  const char* const baseline = "one before any trace";
  return {{device.id(), "launch in a trace", median(traced), median(before), baseline},
          {device.id(), "launch in a range, after a trace", median(after), median(before), baseline, 1.01}};
}

}  // namespace bench

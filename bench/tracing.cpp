#include <gantry/profiler.hpp>

#include "bench/burst.hpp"
#include "bench/compare.hpp"
#include "bench/groups.hpp"

namespace bench {

Results measure_tracing(gantry::Device device) {
  Bursts bursts(device);
  const Round plain = [&] { return bursts.time_plain(); };
  const auto in_range = [&](const auto& launch) {
    const gantry::profiler::Range range("step");
    launch(bursts.stream);
  };
  Results results{compare(
      {"launch in a range, untraced", "the launch alone", target_if(device.backend() != "vulkan", 1.01)},
      rounds_on(device, 600), [&] { return bursts.time(in_range); }, plain)};

  const auto typical = [&] {
    std::vector<Seconds> times(is_software(device) ? 1 : 21);
    std::ranges::generate(times, plain);
    return median(times);
  };
  const auto traced = [&] {
    Seconds time{};
    gantry::profiler::trace([&] { time = typical(); });
    return time;
  };
  results.push_back(compare({"launch in a trace", "one outside it"}, rounds_on(device, 5), traced, typical));
  return results;
}

}  // namespace bench

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "profiler/analysis/ranking.hpp"
#include "profiler/validation.hpp"

namespace gantry::profiler {
namespace {

using std::chrono::nanoseconds;

constexpr auto kind_names =
    std::to_array<std::string_view>({"call", "driver_call", "range", "mark", "kernel", "copy", "fill", "graph"});

/// The time that some interval covers. They come in the order of their starts.
struct Coverage {
  void add(nanoseconds start, nanoseconds end) {
    total += std::max(end, reached) - std::max(start, reached);
    reached = std::max(end, reached);
  }

  nanoseconds total{};
  nanoseconds reached{};
};

/// By Welford's method, which loses nothing to long and nearly equal durations.
struct Statistics {
  void add(nanoseconds duration) {
    timing.minimum = timing.calls == 0 ? duration : std::min(timing.minimum, duration);
    timing.maximum = std::max(timing.maximum, duration);
    timing.total += std::min(duration, nanoseconds::max() - timing.total);
    const auto value = static_cast<double>(duration.count());
    const double step = value - mean;
    mean += step / static_cast<double>(++timing.calls);
    squares += step * (value - mean);
  }

  Timing finish(nanoseconds whole) {
    timing.mean = nanoseconds(std::llround(mean));
    if (timing.calls > 1)
      timing.deviation = nanoseconds(std::llround(std::sqrt(squares / static_cast<double>(timing.calls - 1))));
    if (whole.count() != 0) timing.share = std::chrono::duration<double>(timing.total) / whole;
    return timing;
  }

  Timing timing;
  double mean = 0;
  double squares = 0;
};

}  // namespace

std::string_view name(EventKind kind) noexcept {
  const auto index = static_cast<std::size_t>(kind);
  return index < kind_names.size() ? kind_names[index] : "unknown";
}

TraceSummary summarize(const Trace& trace) {
  validate(trace);
  TraceSummary summary;
  Coverage devices;
  // The profiler's own activity may be within a call.
  std::vector<Coverage> threads(trace.tracks.size());
  std::vector<Coverage> overheads(trace.tracks.size());
  std::map<std::pair<EventKind, std::string_view>, Statistics> by_name;
  for (const TraceEvent& event : trace.events) {
    if (!event.is_overhead) ++summary.events;
    if (!event.duration) continue;
    const nanoseconds end = event.start + *event.duration;
    if (event.kind != EventKind::range)
      (is_on_device(event.kind) ? devices : threads[event.track]).add(event.start, end);
    if (event.is_overhead) {
      overheads[event.track].add(event.start, end);
      continue;
    }
    const auto [found, is_new] = by_name.try_emplace({event.kind, event.name.view()});
    if (is_new) found->second.timing = {event.kind, event.name};
    found->second.add(*event.duration);
  }
  summary.device_time = devices.total;
  for (std::size_t i = 0; i < threads.size(); ++i)
    summary.host_time = std::max(summary.host_time, threads[i].total - overheads[i].total);
  for (auto& [key, statistics] : by_name) summary.timings.push_back(statistics.finish(trace.duration));
  rank(summary.timings, &Timing::total);
  return summary;
}

}  // namespace gantry::profiler

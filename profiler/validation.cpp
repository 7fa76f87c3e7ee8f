#include "profiler/validation.hpp"

#include <algorithm>

#include "api/src/entry.hpp"

namespace gantry::profiler {
namespace {

/// Far beyond any trace, and small enough that a sum of two cannot overflow.
constexpr std::chrono::nanoseconds longest{std::int64_t{1} << 56U};
/// Trees are followed by recursion.
constexpr std::size_t deepest_inlining = 1000;

void require(bool holds, const char* otherwise) {
  if (!holds) detail::fail(ErrorCode::invalid_argument, "the profile is damaged: ", otherwise);
}

bool is_time(std::chrono::nanoseconds time) { return time.count() >= 0 && time <= longest; }

bool is_below(const std::optional<std::size_t>& index, std::size_t size) { return !index || *index < size; }

}  // namespace

void validate(const Trace& trace) {
  require(is_time(trace.duration), "its duration is out of range");
  for (const TraceEvent& event : trace.events) {
    require(event.kind <= EventKind::graph, "an event is of no kind");
    require(event.track < trace.tracks.size(), "an event is on no track");
    require(is_time(event.start) && is_time(event.duration.value_or(longest)), "an event's time is out of range");
  }
  require(std::ranges::is_sorted(trace.events, {}, &TraceEvent::start),
          "its events are not in the order of their starts");
}

void validate(const Metrics& metrics) {
  for (const MeasuredLaunch& launch : metrics.launches) {
    require(launch.values.size() == metrics.metrics.size(), "a launch has not one value for each metric");
    require(!launch.duration || is_time(*launch.duration), "a launch's time is out of range");
  }
}

void validate(const Samples& samples) {
  for (const StallReason& reason : samples.reasons)
    require(reason.group <= StallGroup::issue, "a reason is in no group");
  std::vector<std::size_t> depths;
  for (const Frame& frame : samples.frames) {
    require(frame.symbol < samples.symbols.size() && frame.location < samples.locations.size(),
            "a frame has no symbol or location");
    require(is_below(frame.caller, depths.size()), "a frame comes before its caller");
    depths.push_back(frame.caller ? depths[*frame.caller] + 1 : 0);
    require(depths.back() <= deepest_inlining, "its frames are nested too deeply");
  }
  for (const SampledFunction& function : samples.functions) {
    require(function.symbol < samples.symbols.size() && is_below(function.kernel, samples.symbols.size()) &&
                is_below(function.ptx, samples.ptx.size()),
            "a function has no symbol or PTX");
    for (const Instruction& instruction : function.instructions) {
      require(is_below(instruction.frame, samples.frames.size()), "an instruction has no frame");
      require(instruction.counts.empty() || instruction.counts.size() == samples.reasons.size(),
              "an instruction has not one count for each reason");
    }
  }
}

}  // namespace gantry::profiler

// The Trace Event Format, whose times are microseconds.

#include <map>
#include <unordered_map>

#include "base/text.hpp"
#include "profiler/output/json_writer.hpp"
#include "profiler/validation.hpp"

namespace gantry::profiler {
namespace {

using std::chrono::nanoseconds;

double microseconds(nanoseconds time) { return std::chrono::duration<double, std::micro>(time).count(); }

Json arguments_of(const TraceEvent& event) {
  Json arguments = Json::object();
  if (event.id != 0) arguments["id"] = event.id;
  if (event.bytes) arguments["bytes"] = *event.bytes;
  if (event.shape) {
    arguments["grid"] = text::join(event.shape->grid);
    arguments["block"] = text::join(event.shape->block);
    arguments["shared_bytes"] = event.shape->shared_bytes;
  }
  return arguments;
}

/// The host and each device are shown as processes, and the tracks as their threads.
class Exporter {
 public:
  Exporter(std::ostream& out, const Trace& trace)
      : out_(out, {{"displayTimeUnit", "ns"}, {"otherData", {{"dropped", trace.dropped}}}}, "traceEvents"),
        trace_(trace),
        open_(trace.tracks.size()) {
    std::map<std::string_view, std::size_t> numbers;
    for (const Track& track : trace.tracks) {
      const auto [found, is_new] = numbers.try_emplace(track.device, numbers.size() + 1);
      processes_.push_back(found->second);
      if (is_new) add_name("process_name", processes_.size() - 1, track.device.empty() ? "Host" : track.device);
      add_name("thread_name", processes_.size() - 1,
               text::join(track.device.empty() ? "Thread " : "Stream ", track.number));
    }
  }

  void add(const TraceEvent& event) {
    Json slice = at(event, event.kind == EventKind::mark ? "i" : "X", event.name.view(),
                    event.is_overhead ? "profiler" : name(event.kind));
    slice["args"] = arguments_of(event);
    if (event.kind == EventKind::mark) {
      slice["s"] = "t";
    } else if (const nanoseconds end =
                   event.start + event.duration.value_or(std::max(trace_.duration - event.start, nanoseconds()));
               nests(event, end)) {
      slice["dur"] = microseconds(end - event.start);
    } else {
      add_overlapping(slice, end);
    }
    out_.add(slice);

    if (event.id == 0) return;
    if (!is_on_device(event.kind)) {
      calls_.try_emplace(event.id, &event);
    } else if (const auto call = calls_.find(event.id); call != calls_.end()) {
      add_arrow(*call->second, event);
    }
  }

  void finish() { out_.finish(); }

 private:
  /// Above the processes' numbers, since a thread with its process's number is shown as the main one.
  std::size_t thread_of(std::size_t track) const { return trace_.tracks.size() + 1 + track; }

  void add_name(const char* what, std::size_t track, const std::string& name) {
    out_.add({{"ph", "M"},
              {"name", what},
              {"pid", processes_[track]},
              {"tid", thread_of(track)},
              {"args", {{"name", name}}}});
  }

  Json at(const TraceEvent& event, const char* phase, std::string_view name, std::string_view category) const {
    return {{"ph", phase},
            {"name", name},
            {"cat", category},
            {"pid", processes_[event.track]},
            {"tid", thread_of(event.track)},
            {"ts", microseconds(event.start)}};
  }

  /// Perfetto drops a slice that begins within another of its track and ends after it.
  bool nests(const TraceEvent& event, nanoseconds end) {
    std::vector<nanoseconds>& ends = open_[event.track];
    while (!ends.empty() && ends.back() <= event.start) ends.pop_back();
    if (!ends.empty() && end > ends.back()) return false;
    ends.push_back(end);
    return true;
  }

  /// Shows it on a lane of its own, and leaves an instant on its track for any arrow to point at.
  void add_overlapping(Json& slice, nanoseconds end) {
    Json apart = slice;
    apart["ph"] = "b";
    apart["id2"] = {{"local", std::to_string(++overlaps_)}};
    out_.add(apart);
    apart["ph"] = "e";
    apart["ts"] = microseconds(end);
    out_.add(apart);
    slice["dur"] = 0;
  }

  void add_arrow(const TraceEvent& call, const TraceEvent& work) {
    Json tail = at(call, "s", "launch", "launch");
    Json head = at(work, "f", "launch", "launch");
    tail["id"] = head["id"] = ++arrows_;
    head["bp"] = "e";
    out_.add(tail);
    out_.add(head);
  }

  JsonWriter out_;
  const Trace& trace_;
  /// These two are by track.
  std::vector<std::size_t> processes_;
  std::vector<std::vector<nanoseconds>> open_;
  std::unordered_map<std::uint64_t, const TraceEvent*> calls_;
  std::uint64_t arrows_ = 0;
  std::uint64_t overlaps_ = 0;
};

}  // namespace

void write_perfetto(std::ostream& out, const Trace& trace, const PerfettoOptions& options) {
  validate(trace);
  Exporter exporter(out, trace);
  for (const TraceEvent& event : trace.events) {
    if (options.raw || !event.is_overhead) exporter.add(event);
  }
  exporter.finish();
}

}  // namespace gantry::profiler

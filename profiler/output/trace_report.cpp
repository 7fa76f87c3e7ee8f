#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "profiler/output/terminal.hpp"
#include "profiler/output/units.hpp"
#include "profiler/validation.hpp"

namespace gantry::profiler {
namespace {

using std::chrono::nanoseconds;

/// Events that are compared with each other.
constexpr auto sections = std::to_array<std::string_view>({"Device work", "Host calls", "Driver calls", "Ranges"});

std::size_t section_of(EventKind kind) {
  return is_on_device(kind) ? 0 : kind == EventKind::call ? 1 : kind == EventKind::driver_call ? 2 : 3;
}

/// Tells the slowest 25% and 5% of some times, rounded up. A time must be above all that are outside its part.
class Slowest {
 public:
  explicit Slowest(std::vector<nanoseconds> times) {
    if (times.size() < 2) return;
    std::ranges::sort(times, std::greater());
    quarter_ = times[(times.size() + 3) / 4];
    twentieth_ = times[(times.size() + 19) / 20];
  }

  Words flag(nanoseconds time) const {
    return time > twentieth_ ? Words{"**", Ink::red} : time > quarter_ ? Words{"*", Ink::yellow} : Words{};
  }

 private:
  nanoseconds quarter_ = nanoseconds::max();
  nanoseconds twentieth_ = nanoseconds::max();
};

void print_timings(Printer& out, const TraceSummary& summary) {
  for (std::size_t section = 0; section < sections.size(); ++section) {
    std::vector<const Timing*> timings;
    std::vector<nanoseconds> totals;
    for (const Timing& timing : summary.timings) {
      if (section_of(timing.kind) != section) continue;
      timings.push_back(&timing);
      totals.push_back(timing.total);
    }
    if (timings.empty()) continue;
    const Slowest slowest(std::move(totals));
    out.line();
    out.table({{"", false},
               {"Share"},
               {"Total"},
               {"Calls"},
               {"Mean"},
               {"Deviation"},
               {"Minimum"},
               {"Maximum"},
               {std::string(sections[section])}},
              timings.size(), [&](std::size_t index) {
                const Timing& timing = *timings[index];
                const Words flag = slowest.flag(timing.total);
                return cells(flag.ink, flag.text, format_share(timing.share), format_time(timing.total),
                             format_count(timing.calls), format_time(timing.mean), format_time(timing.deviation),
                             format_time(timing.minimum), format_time(timing.maximum), timing.name.view());
              });
  }
}

std::string size_of(const TraceEvent& event) {
  if (event.bytes) return format_value(static_cast<double>(*event.bytes), "byte");
  if (!event.shape) return {};
  const LaunchShape& shape = *event.shape;
  return text::join(shape.grid, " of ", shape.block,
                    shape.shared_bytes != 0 ? ", " + format_value(shape.shared_bytes, "byte") + " shared" : "");
}

void print_events(Printer& out, const Trace& trace, bool raw) {
  std::vector<const TraceEvent*> events;
  std::array<std::vector<nanoseconds>, sections.size()> durations;
  for (const TraceEvent& event : trace.events) {
    if (raw || !event.is_overhead) events.push_back(&event);
    if (event.duration && !event.is_overhead) durations[section_of(event.kind)].push_back(*event.duration);
  }
  std::vector<Slowest> slowest;
  slowest.reserve(durations.size());
  for (std::vector<nanoseconds>& times : durations) slowest.emplace_back(std::move(times));
  out.line();
  out.table(
      {{"", false}, {"Start, us"}, {"Time"}, {"Id"}, {"Track", false}, {"Kind", false}, {"Size", false}, {"Name"}},
      events.size(), [&](std::size_t index) {
        const TraceEvent& event = *events[index];
        const Track& track = trace.tracks[event.track];
        const Words flag = event.is_overhead
                               ? Words{"", Ink::faint}
                               : slowest[section_of(event.kind)].flag(event.duration.value_or(nanoseconds()));
        return cells(flag.ink, flag.text,
                     format_fixed(std::chrono::duration<double, std::micro>(event.start).count(), 3),
                     format_time(event.duration), event.id != 0 ? std::to_string(event.id) : "",
                     text::join(track.device, track.device.empty() ? "thread " : " stream ", track.number),
                     event.is_overhead ? "profiler" : name(event.kind), size_of(event), event.name.view());
      });
}

}  // namespace

void print(std::ostream& out, const Trace& trace, const TraceReportOptions& options) {
  const TraceSummary summary = summarize(trace);
  Printer printer(out, options.terminal);
  if (trace.is_external) {
    printer.line(text::join("An external profiler collected for ", format_time(trace.duration), '.'));
    return;
  }
  const auto with_share = [&](nanoseconds time) {
    const double share = trace.duration.count() != 0 ? std::chrono::duration<double>(time) / trace.duration : 0;
    return text::join(format_time(time), " (", format_share(share), ')');
  };
  const std::size_t events = options.view == TraceView::raw ? trace.events.size() : summary.events;
  printer.line(text::join("Trace of ", format_time(trace.duration), ": ", format_count(events, "event", "events"),
                          trace.dropped != 0 ? text::join(", and ", format_count(trace.dropped), " dropped") : ""),
               Ink::bold);
  printer.line(
      text::join("Host time ", with_share(summary.host_time), ", device time ", with_share(summary.device_time)));
  printer.notes(trace.notes);
  if (events == 0) return;
  options.view == TraceView::summary ? print_timings(printer, summary)
                                     : print_events(printer, trace, options.view == TraceView::raw);
  printer.line();
  printer.line("** the slowest 5%   * the slowest 25%", Ink::faint);
}

}  // namespace gantry::profiler

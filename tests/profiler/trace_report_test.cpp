// Summaries, reports and exports of a trace whose figures are known.

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "profiler/collection/event_log.hpp"
#include "tests/profiler/profiled.hpp"
#include "tests/support/catch.hpp"

using namespace test;
using namespace std::chrono_literals;
using enum profiler::EventKind;
using nlohmann::json;
using profiler::Name;
using profiler::Trace;
using profiler::TraceView;

namespace {

Trace known() {
  Trace trace{1000us, {{"", 41}, {"", 42}, {"cuda:0", 7}, {"cuda:0", 8}}};
  trace.events = {
      {range, false, 0, Name("frame"), 0, 0us, 900us},
      {call, false, 0, Name("Stream::launch"), 1, 10us, 10us},
      {driver_call, false, 0, Name("cuLaunchKernel"), 1, 12us, 6us},
      {call, false, 1, Name("Stream::copy"), 2, 15us, 25us},
      {call, false, 0, Name("Stream::launch"), 3, 30us, 20us},
      {kernel, false, 2, Name("blur(float*)"), 1, 100us, 100us, profiler::LaunchShape{{8, 2}, 64, 2048}},
      {copy, false, 3, Name("copy to the host"), 2, 150us, 100us, std::nullopt, 4096},
      {kernel, false, 2, Name("blur(float*)"), 3, 300us, 300us, profiler::LaunchShape{}},
      {mark, false, 1, Name("done"), 0, 700us},
      {range, false, 1, Name("open"), 0, 800us},
      {call, true, 0, Name("read timestamps"), 0, 950us, 200us},
  };
  return trace;
}

std::string view(const Trace& trace, TraceView which, profiler::Terminal terminal = {}) {
  return report_of(trace, profiler::TraceReportOptions{which, terminal});
}

json perfetto_of(const Trace& trace, const profiler::PerfettoOptions& options = {}) {
  std::ostringstream out;
  profiler::write_perfetto(out, trace, options);
  return json::parse(out.str()).at("traceEvents");
}

std::vector<json> with_phase(const json& events, std::string_view phase) {
  std::vector<json> found;
  std::ranges::copy_if(events, std::back_inserter(found), [&](const json& event) { return event.at("ph") == phase; });
  return found;
}

/// What printing to `std::cerr` sends to a terminal of 100 columns.
std::string on_terminal(const Trace& trace) {
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0));
  const int terminal = open(ptsname(screen), O_RDWR | O_NOCTTY);
  const winsize size{24, 100, 0, 0};
  REQUIRE(ioctl(terminal, TIOCSWINSZ, &size) == 0);
  const int saved = dup(STDERR_FILENO);
  dup2(terminal, STDERR_FILENO);
  profiler::print(std::cerr, trace);
  dup2(saved, STDERR_FILENO);
  for (const int descriptor : {saved, terminal}) close(descriptor);
  std::string text;
  for (char next = 0; read(screen, &next, 1) == 1;) text += next;
  close(screen);
  return text;
}

}  // namespace

TEST_CASE("a trace's summary has each name's statistics, the busiest thread, and device time counted once",
          "[profiler]") {
  const profiler::TraceSummary summary = summarize(known());
  CHECK((summary.events == 10 && summary.host_time == 30us && summary.device_time == 450us &&
         summary.timings.size() == 6));
  const profiler::Timing& blur = summary.timings.at(1);
  CHECK((blur.name == "blur(float*)" && blur.calls == 2 && blur.total == 400us && blur.share == 0.4));
  CHECK((blur.mean == 200us && blur.deviation == 141'421ns && blur.minimum == 100us && blur.maximum == 300us));
  CHECK_FALSE(summary.timings[0].deviation);
  CHECK(view(known(), TraceView::summary) == R"(Trace of 1.00 ms: 10 events
Host time 30.0 us (3.0%), device time 450 us (45.0%)

    Share   Total  Calls    Mean  Deviation  Minimum  Maximum  Device work
**  40.0%  400 us      2  200 us     141 us   100 us   300 us  blur(float*)
    10.0%  100 us      1  100 us          -   100 us   100 us  copy to the host

    Share    Total  Calls     Mean  Deviation  Minimum  Maximum  Host calls
**   3.0%  30.0 us      2  15.0 us    7.07 us  10.0 us  20.0 us  Stream::launch
     2.5%  25.0 us      1  25.0 us          -  25.0 us  25.0 us  Stream::copy

Share    Total  Calls     Mean  Deviation  Minimum  Maximum  Driver calls
 0.6%  6.00 us      1  6.00 us          -  6.00 us  6.00 us  cuLaunchKernel

Share   Total  Calls    Mean  Deviation  Minimum  Maximum  Ranges
90.0%  900 us      1  900 us          -   900 us   900 us  frame

** the slowest 5%   * the slowest 25%
)");
  CHECK(view({}, TraceView::summary) == "Trace of 0 ns: 0 events\nHost time 0 ns (0.0%), device time 0 ns (0.0%)\n");
}

TEST_CASE("the chronological view has ids, shapes and sizes, and only the raw one has the profiler", "[profiler]") {
  const std::string listed = view(known(), TraceView::chronological);
  INFO(listed);
  CHECK(has(listed,
            "100.000   100 us   1  cuda:0 stream 7  kernel       8x2x1 of 64x1x1, 2.00 KiB shared  blur(float*)\n"));
  CHECK((has(listed, "4.00 KiB") && has(listed, "thread 42") && listed.find("frame") < listed.find("done")));
  CHECK_FALSE(has(listed, "read timestamps"));
  CHECK((has(view(known(), TraceView::raw), "read timestamps") && has(view(known(), TraceView::raw), "11 events")));
}

TEST_CASE("the slowest 25% and 5% stand out, and equal times do not", "[profiler]") {
  Trace trace{1s, {{"hip:0", 1}}};
  for (int i = 0; i < 100; ++i)
    trace.events.push_back({kernel, false, 0, Name("k" + std::to_string(i)), 0, i * 1ms, (i + 1) * 1us});
  for (const TraceView which : {TraceView::summary, TraceView::chronological}) {
    std::istringstream lines(view(trace, which));
    int rows = 0;
    for (std::string line; std::getline(lines, line);) {
      const std::size_t name = line.rfind(" k");
      if (name == std::string::npos) continue;
      const int index = std::stoi(line.substr(name + 2));
      CHECK(line.starts_with(index >= 95 ? "** " : index >= 75 ? "*  " : "   "));
      ++rows;
    }
    CHECK(rows == 100);
    const std::string inked = view(trace, which, {.color = true});
    CHECK((has(inked, "\033[31mk95\033[0m") && has(inked, "\033[33mk75\033[0m") && has(inked, "  k74\n")));
  }
  for (profiler::TraceEvent& event : trace.events) event.duration = 1us;
  CHECK_FALSE(has(view(trace, TraceView::chronological, {.color = true}), "\033[33m"));
}

TEST_CASE("a report has colour and is cropped only on a terminal, and NO_COLOR takes the colour", "[profiler]") {
  Trace trace = known();
  const std::string name(200, 'x');
  trace.events[5].name = Name(name);
  CHECK((has(report_of(trace), name) && !has(report_of(trace), "\033")));
  setenv("TERM", "xterm", 1);
  unsetenv("NO_COLOR");
  const std::string inked = on_terminal(trace);
  CHECK((has(inked, "\033[31m") && !has(inked, name)));
  setenv("NO_COLOR", "1", 1);
  const std::string plain = on_terminal(trace);
  CHECK_FALSE(has(plain, "\033"));
  const std::size_t end = plain.find("xxx...") + 6;
  CHECK(end - plain.rfind('\n', end) - 1 == 100);
}

TEST_CASE("quotes and control characters in names stay text, in JSON and on the terminal", "[profiler]") {
  Trace trace = known();
  // NOLINTNEXTLINE(misc-misleading-bidirectional)
  const std::string name = std::string("a\"b\\c\n\033[2J\x7f\xc2\x9b \xe2\x80\xae é 字") + '\0' + 'z';
  trace.events[0].name = Name(name);
  trace.events[8].name = Name("cut \xe5\xad and \xff");
  trace.notes = {name};
  trace.tracks[2].device = name;
  const auto is_plain = [](std::string_view text) {
    return std::ranges::none_of(text,
                                [](char byte) { return (byte >= 0 && byte < ' ' && byte != '\n') || byte == 0x7f; });
  };
  const std::string listed = view(trace, TraceView::raw);
  CHECK(has(listed, R"(a"b\c\x0a\x1b[2J\x7f\xc2\x9b \xe2\x80\xae é 字\x00z)"));
  CHECK((has(listed, R"(cut \xe5\xad and \xff)") && is_plain(listed) && is_plain(json_of(trace))));
  const auto again = from_json<Trace>(json_of(trace));
  CHECK(
      (again.events[0].name == name && again.notes == trace.notes && again.events[8].name == "cut \uFFFD and \uFFFD"));
  CHECK(with_phase(perfetto_of(trace), "X").at(0).at("name") == name);
}

TEST_CASE("a trace's JSON has nanoseconds from the start, null where unknown, and reads back the same", "[profiler]") {
  const json written = json::parse(json_of(known()));
  CHECK(
      (written["type"] == "trace" && written["duration"] == 1'000'000 && written["summary"]["device_time"] == 450'000));
  CHECK(written["events"][5] == json::parse(R"json({"kind": "kernel", "name": "blur(float*)", "id": 1, "track": 2,
    "start": 100000, "duration": 100000, "shape": {"grid": [8, 2, 1], "block": [64, 1, 1], "shared_bytes": 2048},
    "bytes": null, "is_overhead": false})json"));
  CHECK((written["events"][9]["duration"].is_null() && written["events"][9]["id"].is_null() &&
         written["tracks"][0]["device"].is_null()));
  CHECK(json_of(from_json<Trace>(written.dump(2))) == json_of(known()));
}

TEST_CASE("JSON that is not a whole profile is refused with the reason", "[profiler]") {
  const auto refuses = [](const std::string& text, std::string_view why) {
    refused(gantry::ErrorCode::invalid_argument, [&] { from_json<Trace>(text); }, why);
  };
  const auto changed = [](const char* where, const json& value) {
    json written = json::parse(json_of(known()));
    written[json::json_pointer(where)] = value;
    return written.dump();
  };
  for (const char* text : {"", "[]", "{}", "null", R"({"type": "trace", "version": 1})"})
    refuses(text, "not a profile");
  refuses(json_of(known()).substr(0, 1500), "not a profile");
  refuses(std::string(100'000, '['), "too deeply");
  refuses(changed("/version", 2), "version is 2");
  refuses(changed("/type", "movie"), "its type");
  refuses(changed("/events/1", 5), "list of objects");
  refuses(changed("/events/1/kind", "dance"), "dance");
  refuses(changed("/events/1/track", 4), "no track");
  refuses(changed("/events/1/track", std::uint64_t{1} << 32U), "within its range");
  refuses(changed("/events/1/start", -1), "within its range");
  refuses(changed("/events/1/start", 999'999), "order");
  refuses(changed("/events/1/duration", INT64_MAX), "out of range");
}

TEST_CASE("the export for Perfetto has a track for each stream, and an arrow from each call to its work",
          "[profiler]") {
  const json events = perfetto_of(known());
  std::map<std::string, json> tracks;
  for (const json& named : with_phase(events, "M")) tracks[named["args"]["name"]] = named;
  REQUIRE(tracks.size() == 6);
  CHECK(
      (tracks["Stream 7"]["pid"] == tracks["cuda:0"]["pid"] && tracks["Stream 7"]["tid"] != tracks["Stream 8"]["tid"]));
  const std::vector<json> tails = with_phase(events, "s");
  const std::vector<json> heads = with_phase(events, "f");
  REQUIRE((tails.size() == 3 && heads.size() == 3 && with_phase(events, "X").size() == 9 &&
           with_phase(events, "i").size() == 1));
  CHECK((tails[1]["id"] == heads[1]["id"] && tails[1]["id"] != tails[0]["id"] && tails[1]["ts"] == 15 &&
         heads[1]["ts"] == 150));
  CHECK((tails[1]["tid"] == tracks["Thread 42"]["tid"] && heads[1]["tid"] == tracks["Stream 8"]["tid"]));
  CHECK(with_phase(events, "X").back()["dur"] == 200);
  CHECK(with_phase(perfetto_of(known(), {.raw = true}), "X").size() == 10);

  Trace overlapping = known();
  overlapping.events[5].duration = 250us;
  const json apart = perfetto_of(overlapping);
  CHECK((with_phase(apart, "b").at(0)["ts"] == 300 && with_phase(apart, "e").at(0)["ts"] == 600));
}

TEST_CASE("a driver's call takes the id of Gantry's call round it, or a new one, and so does its work", "[profiler]") {
  constexpr std::uint64_t vendor = profiler::vendor_id;
  profiler::EventLog log(1U << 20U);
  const auto add = [&](profiler::EventKind kind, std::uint64_t id, std::uint64_t track, std::chrono::nanoseconds start,
                       bool own = false) {
    log.add({kind, own, 0, {}, id, 1s + start, kind == call ? 10ns : 1ns},
            kind == kernel ? "_Z4stepPf" : "void gantry::StreamRef::launch_untyped(int) const",
            {kind == kernel ? "cuda:0" : "", track});
  };
  for (const std::uint64_t id : {1U, 2U, 9U}) add(kernel, vendor + id, 1, 100ns + id * 1ns);
  add(driver_call, vendor + 1, 1, 12ns);
  add(driver_call, vendor + 2, 2, 13ns);
  add(driver_call, vendor + 3, 1, 20ns);
  add(driver_call, vendor + 4, 1, 31ns);
  add(call, 5, 1, 10ns);
  add(call, 0, 1, 30ns, true);
  add(call, 4, 1, -20ns);
  const Trace trace = log.take(1s, 1s + 50ns, 6);
  std::vector<std::uint64_t> ids;
  ids.reserve(trace.events.size());
  for (const profiler::TraceEvent& event : trace.events) ids.push_back(event.id);
  CHECK(ids == std::vector<std::uint64_t>{5, 5, 6, 7, 0, 0, 5, 6, 0});
  CHECK((trace.events[5].is_overhead && !trace.events[3].is_overhead && trace.duration == 110ns &&
         trace.events[0].start == 10ns));
  CHECK((trace.events[0].name == "Stream::launch" && trace.events[6].name == "step(float*)"));
}

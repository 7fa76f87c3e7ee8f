#include <atomic>
#include <set>
#include <thread>

#include <gantry/context.hpp>

#include "tests/profiler/profiled.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/loop_warning.hpp"
#include "tests/support/session.hpp"

using namespace test;
using namespace std::chrono_literals;
using Kind = profiler::EventKind;
using profiler::Trace;
using profiler::TraceEvent;

namespace {

struct Tracing : Fixture {
  /// On HIP's NVIDIA platform, CUPTI sees the same work again if a test has opened the GPU through CUDA.
  std::vector<TraceEvent> work_of(const Trace& trace, Kind kind, std::string_view name = {}) const {
    std::vector<TraceEvent> found = events_of(trace, kind, name);
    std::erase_if(found, [&](const TraceEvent& event) { return trace.tracks[event.track].device != device.id(); });
    return found;
  }

  void step(StreamRef on) const { on.launch(advance, {.block = 64}, words.subspan(0, 64)); }

  bool is_software = device.properties().kind == gantry::DeviceKind::software;
  ProfiledKernels kernels{device};
  gantry::Kernel<void(std::uint32_t*)> advance = kernels.advance();
  mutable Buffer<std::uint32_t> words = device.upload(Words(4096));
};

std::uint32_t advanced(std::size_t times) {
  std::uint32_t word = 0;
  for (std::size_t i = 0; i < times; ++i) word = word * 3 + 1;
  return word;
}

}  // namespace

#define TRACE_TEST(name) TEST_CASE_METHOD(Tracing, name, "[profiler][trace]")

TRACE_TEST("a trace has each call with the work that it launched, and its shape or size") {
  const Stream other = device.create_stream();
  auto pinned = device.allocate_pinned<std::uint32_t>(1000);
  auto spare = device.allocate<std::uint32_t>(1000);
  step(stream);
  const Trace trace = profiler::trace([&] {
    stream.launch(advance, {.grid = {4, 1, 1}, .block = 32, .shared_bytes = 128}, words);
    other.fill(spare, 7U);
    other.copy(spare, pinned);
    other.copy(std::span(pinned).first(10), spare.subspan(0, 10));
    other.copy(spare.subspan(0, 100), spare.subspan(100, 100));
    other.synchronize();
  });
  step(stream);
  INFO(report_of(trace, profiler::TraceReportOptions{profiler::TraceView::raw}));
  CHECK((trace.dropped == 0 && trace.notes.empty() && !trace.is_external));
  CHECK(stream.read(words) == advanced(3));

  const auto only = [&](Kind kind, std::string_view name) {
    const std::vector<TraceEvent> found = work_of(trace, kind, name);
    REQUIRE(found.size() == 1);
    return found.front();
  };
  const TraceEvent kernel = only(Kind::kernel, "");
  CHECK(kernel.name == "advance(unsigned int*)");
  CHECK((value_of(kernel.shape).grid == gantry::Dim3(4) && value_of(kernel.shape).block == gantry::Dim3(32) &&
         value_of(kernel.shape).shared_bytes == 128));
  const std::vector work{kernel, only(Kind::fill, "fill"), only(Kind::copy, "copy to the host"),
                         only(Kind::copy, "copy to the device"), only(Kind::copy, "copy within the device")};
  const std::vector<std::optional<std::size_t>> bytes{std::nullopt, 4000, 4000, 40, 400};
  const std::vector<std::string_view> names{"Stream::launch", "Stream::fill", "Stream::copy",
                                            "Stream::copy",   "Stream::copy", "Stream::synchronize"};
  const std::vector<TraceEvent> calls = events_of(trace, Kind::call);
  REQUIRE(calls.size() == names.size());
  for (std::size_t i = 0; i < work.size(); ++i) {
    INFO(i);
    CHECK((calls[i].name == names[i] && trace.tracks[calls[i].track].device.empty()));
    CHECK((work[i].id == calls[i].id && work[i].id != 0 && work[i].bytes == bytes[i]));
    CHECK((work[i].start >= calls[i].start && end_of(work[i]) <= trace.duration));
    CHECK((work[i].track == kernel.track) == (i == 0));
    if (i > 1) CHECK(work[i].start + 2us >= end_of(work[i - 1]));
  }
  CHECK(calls.back().name == names.back());
  CHECK(std::ranges::any_of(trace.events, &TraceEvent::is_overhead));
}

TRACE_TEST("traced kernel times agree with events within 5%") {
  if (lacks(Feature::kernel_loops, [&] { kernels.churn(); })) return;
  const auto churn = kernels.churn();
  const auto launch = [&](unsigned scale) {
    stream.launch(churn, {.grid = 16, .block = 256}, words, (is_software ? 4000 : 200'000) * scale);
  };
  launch(0);
  std::vector<gantry::Event> marks;
  const Trace trace = profiler::trace([&] {
    Gate gate(stream);
    for (unsigned i = 1; i <= 7; ++i) {
      stream.record(marks.emplace_back(device.create_event({.timing = true})));
      launch(i);
      stream.record(marks.emplace_back(device.create_event({.timing = true})));
    }
    gate.open();
  });
  const std::vector<TraceEvent> traced = work_of(trace, Kind::kernel, "churn");
  REQUIRE(traced.size() == 7);
  std::vector<double> errors;
  for (std::size_t i = 0; i < traced.size(); ++i) {
    const std::chrono::duration<double> timed = marks[2 * i + 1].elapsed_since(marks[2 * i]);
    errors.push_back(std::abs(value_of(traced[i].duration) / timed - 1));
  }
  std::ranges::sort(errors);
  // A software device is now and then set aside between two submissions.
  CHECK(errors[is_software ? 3 : 6] < 0.05);
}

TRACE_TEST("ranges and marks are traced on their own threads, and one that is left open has no duration") {
  const profiler::Range earlier("before the trace");
  std::optional<profiler::Range> open;
  const Trace trace = profiler::trace([&] {
    const profiler::Range outer("outer");
    std::thread([&] {
      const profiler::Range inner("inner");
      step(stream);
    }).join();
    profiler::mark("here");
    open.emplace("open");
  });
  open.reset();
  const std::vector<TraceEvent> ranges = events_of(trace, Kind::range);
  const std::vector<TraceEvent> marks = events_of(trace, Kind::mark);
  const std::vector<TraceEvent> calls = events_of(trace, Kind::call, "Stream::launch");
  REQUIRE((ranges.size() == 3 && marks.size() == 1 && calls.size() == 1));
  CHECK(
      (ranges[0].name == "outer" && ranges[1].name == "inner" && ranges[2].name == "open" && marks[0].name == "here"));
  CHECK((ranges[1].track != ranges[0].track && ranges[1].track == calls[0].track && marks[0].track == ranges[0].track));
  CHECK((ranges[1].start <= calls[0].start && end_of(calls[0]) <= end_of(ranges[1]) &&
         end_of(ranges[1]) <= marks[0].start));
  CHECK((marks[0].start <= end_of(ranges[0]) && !marks[0].duration && !ranges[2].duration));
}

TRACE_TEST("a capture in a trace holds only the program's nodes, and each launch of the graph is traced") {
  gantry::Graph graph;
  const Trace trace = profiler::trace([&] {
    graph = device.capture([&](StreamRef on) {
      for (int i = 0; i < 2; ++i) step(on);
    });
    const gantry::GraphExec executable = graph.instantiate();
    for (int i = 0; i < 3; ++i) stream.launch(executable);
  });
  CHECK(graph.nodes().size() == 2);
  CHECK(stream.read(words) == advanced(6));
  const bool by_node = device.backend() == "cuda";
  const std::vector<TraceEvent> work = work_of(trace, by_node ? Kind::kernel : Kind::graph);
  const std::vector<TraceEvent> calls = events_of(trace, Kind::call, "Stream::launch");
  REQUIRE((work.size() == (by_node ? 6 : 3) && calls.size() == 5));
  CHECK(work_of(trace, by_node ? Kind::graph : Kind::kernel).empty());
  for (std::size_t i = 0; i < work.size(); ++i) CHECK(work[i].id == calls[2 + (by_node ? i / 2 : i)].id);
}

TRACE_TEST("every part of a large pageable copy has the id of its call, and a callback is a call") {
  const Words source = noise(8 * mebibyte);
  auto target = device.allocate<std::uint32_t>(source.size());
  const Trace trace = profiler::trace([&] {
    stream.copy(source, target);
    stream.add_callback([] { std::this_thread::sleep_for(2ms); });
  });
  std::size_t bytes = 0;
  for (const TraceEvent& part : work_of(trace, Kind::copy)) {
    bytes += value_of(part.bytes);
    CHECK(part.id == events_of(trace, Kind::call, "Stream::copy").at(0).id);
  }
  CHECK(bytes == 32 * mebibyte);
  CHECK(events_of(trace, Kind::call, "host callback").at(0).duration >= 2ms);
  CHECK_SAME(stream.download(target), source);
}

TRACE_TEST("a stream that is held up or destroyed loses none of its events, nor another's") {
  constexpr std::size_t launches = 3000;
  const Trace trace = profiler::trace([&] {
    Stream held = device.create_stream();
    Gate gate(held);
    held.fill(words.subspan(2048, 1), 1U);
    held = {};
    for (std::size_t i = 0; i < launches; ++i) step(stream);
    stream.synchronize();
    CHECK(gate.open());
  });
  const std::vector<TraceEvent> work = work_of(trace, Kind::kernel);
  const std::vector<TraceEvent> calls = events_of(trace, Kind::call, "Stream::launch");
  REQUIRE((work.size() == launches && calls.size() == launches));
  CHECK((trace.dropped == 0 && work_of(trace, Kind::fill).size() == 1));
  CHECK(std::ranges::equal(work, calls, {}, &TraceEvent::id, &TraceEvent::id));
  CHECK(stream.read(words) == advanced(launches));
}

TRACE_TEST("a context that begins and ends within a trace is in it") {
  if (lacks(Feature::separate_contexts, [&] { gantry::create_context(device.id()); })) return;
  const Trace trace = profiler::trace([&] {
    {
      const gantry::Context context = gantry::create_context(device.id());
      auto own = context.device().allocate<std::uint32_t>(8);
      context.device().create_stream().launch(ProfiledKernels(context.device()).advance(), {.block = 8}, own);
    }
    step(stream);
  });
  const std::vector<TraceEvent> work = work_of(trace, Kind::kernel, "advance");
  REQUIRE(work.size() == 2);
  CHECK((value_of(work[0].shape).block.x == 8 && value_of(work[1].shape).block.x == 64 &&
         work[0].track != work[1].track));
}

TRACE_TEST("traces come and go while other threads launch, and no launch is lost") {
  std::atomic<bool> is_over{false};
  std::array<std::size_t, 3> counts{};
  std::array<std::thread, 3> threads;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    threads[i] = std::thread([&, i] {
      const Stream own = device.create_stream();
      while (!is_over) {
        const profiler::Range range("busy");
        own.launch(advance, {}, words.subspan(1024 * (i + 1), 1));
        if (++counts[i] % 16 == 0) own.synchronize();
      }
      own.synchronize();
    });
  }
  for (int i = 0; i < 20; ++i) {
    const Trace trace = profiler::trace([&] { step(stream); });
    CHECK(std::ranges::count_if(work_of(trace, Kind::kernel),
                                [](const TraceEvent& event) { return value_of(event.shape).block.x == 64; }) == 1);
    CHECK_NOTHROW(json_of(trace));
  }
  is_over = true;
  for (std::thread& thread : threads) thread.join();
  for (std::size_t i = 0; i < counts.size(); ++i)
    CHECK(stream.read(words.subspan(1024 * (i + 1), 1)) == advanced(counts[i]));
}

TRACE_TEST("a trace keeps within its bytes, and counts what it drops") {
  const auto work = [&] {
    for (int i = 0; i < 2000; ++i) {
      step(stream);
      profiler::mark("mark " + std::to_string(i));
    }
  };
  const Trace small = profiler::trace(work, {.max_bytes = 20'000});
  CHECK((!small.events.empty() && small.events.size() * sizeof(TraceEvent) <= 20'000));
  CHECK(small.events.size() + small.dropped >= 6000);
  CHECK(has(report_of(small), " dropped"));
  CHECK(profiler::trace(work, {.max_bytes = 0}).events.empty());
  CHECK(stream.read(words) == advanced(4000));
}

TRACE_TEST("a nested profile is refused, and neither that nor an exception harms the next") {
  const Trace outer = profiler::trace([&] {
    refused(invalid_state, [] { profiler::trace([] {}); }, "nested");
    std::thread([] { refused(invalid_state, [] { profiler::trace([] {}, {.external = true}); }, "nested"); }).join();
    if (device.supports(Feature::hardware_metrics))
      refused(invalid_state, [&] { profiler::measure(device, [] {}); }, "nested");
    step(stream);
  });
  CHECK(work_of(outer, Kind::kernel).size() == 1);
  CHECK_THROWS_AS(profiler::trace([&] {
                    step(stream);
                    throw std::range_error("of the work");
                  }),
                  std::range_error);
  device.capture([&](StreamRef) { refused(capture_failed, [] { profiler::trace([] {}); }); });
  CHECK(work_of(profiler::trace([&] { step(stream); }), Kind::kernel).size() == 1);
}

TRACE_TEST("asked for an external profiler, a trace only runs the work, and start and stop may be repeated") {
  CHECK_FALSE(profiler::has_external_profiler());
  for (int i = 0; i < 2; ++i) profiler::stop();
  for (int i = 0; i < 2; ++i) profiler::start();
  const Trace trace = profiler::trace([&] { step(stream); }, {.external = true});
  profiler::stop();
  CHECK((trace.is_external && trace.events.empty() && trace.duration > 0ns && stream.query()));
  CHECK(has(report_of(trace), "An external profiler collected"));
  CHECK(stream.read(words) == advanced(1));
}

TRACE_TEST("a million traced launches take bounded memory, or a tenth as many on a software device") {
  const Outcome outcome = run("gantry-profiled", {"million"},
                              {{"GANTRY_BACKEND", device.id()},
                               {"GANTRY_VULKAN_VALIDATION", "off"},
                               {"ASAN_OPTIONS", "quarantine_size_mb=1:intercept_tls_get_addr=0"}});
  INFO(outcome.output);
  REQUIRE(outcome.status == 0);
  std::istringstream figures(without_loop_warning(outcome.output));
  std::size_t traced = 0;
  std::size_t kept = 0;
  std::size_t dropped = 0;
  std::size_t more_mebibytes = 0;
  for (int line = 0; line < 2; ++line) REQUIRE(figures >> traced >> kept >> dropped >> more_mebibytes);
  CHECK((kept > 10'000 && kept + dropped >= (is_software ? 200'000 : 2'000'000) && more_mebibytes < 64));
  if (is_software) return;
  REQUIRE(figures >> traced >> kept >> dropped >> more_mebibytes);
  CHECK((traced == 1'000'000 && dropped == 0 && more_mebibytes < 512));
}

TEST_CASE_METHOD(Tracing, "a trace ends although its work waits for a thread that opens a context",
                 "[profiler][trace]") {
  if (lacks(Feature::separate_contexts, [&] { gantry::create_context(device.id()); })) return;
  std::optional<Gate> gate;
  std::thread opener;
  bool has_held = false;
  profiler::trace([&] {
    opener = std::thread([&, held = &gate.emplace(stream)] {
      std::this_thread::sleep_for(100ms);
      const gantry::Context context = gantry::create_context(device.id());
      has_held = held->open();
    });
  });
  opener.join();
  CHECK(has_held);
  take_log();  // An old lavapipe warns of its loops.
}

TEST_CASE_METHOD(Tracing, "work that another thread enqueues as a trace ends is not counted as dropped",
                 "[profiler][trace]") {
  auto word = stream.allocate<int>(1);
  const std::jthread filler([&](const std::stop_token& stop) {
    for (int i = 0; !stop.stop_requested(); ++i) {
      stream.fill(word, i);
      if (i % 64 == 0) stream.synchronize();
    }
  });
  for (int round = 0; round < 8; ++round) CHECK(profiler::trace([] { std::this_thread::sleep_for(2ms); }).dropped == 0);
}

TEST_CASE_METHOD(Tracing, "a long copy is traced between the work before it and the work after", "[profiler][trace]") {
  const auto pinned = device.allocate_pinned<std::uint8_t>(32 * mebibyte);
  auto buffer = device.allocate<std::uint8_t>(pinned.size());
  const Trace trace = profiler::trace([&] {
    stream.fill(buffer, 1);
    stream.copy(pinned, buffer);
    stream.fill(buffer, 2);
  });
  const std::vector<TraceEvent> fills = work_of(trace, Kind::fill);
  const std::vector<TraceEvent> copies = work_of(trace, Kind::copy);
  REQUIRE((fills.size() == 2 && copies.size() == 1));
  // No bus moves a terabyte in a second.
  CHECK((copies[0].bytes == pinned.size() && value_of(copies[0].duration) > 32us));
  CHECK((fills[0].start < copies[0].start && copies[0].start + value_of(copies[0].duration) / 2 < fills[1].start));
}

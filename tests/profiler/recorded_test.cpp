// Reports on what gantry profile --json recorded of program.cpp on an H200. The samples have the PTX of their own
// functions only. The expected figures were added up from the files' rows.

#include <nlohmann/json.hpp>

#include "tests/profiler/profiled.hpp"
#include "tests/support/catch.hpp"

using namespace test;
using namespace std::chrono_literals;
using nlohmann::json;
using profiler::Metrics;
using profiler::SampleRow;
using profiler::Samples;
using profiler::SampleView;

namespace {

std::string recording(const std::string& name) { return read_file(data("profiler/" + name + ".json")); }

std::string view(SampleView which, bool locations = true, profiler::Terminal terminal = {}) {
  return report_of(from_json<Samples>(recording("samples")),
                   profiler::SampleReportOptions{which, 2, locations, terminal});
}

/// With single spaces.
std::string squeezed(std::string text) {
  const auto repeats = std::ranges::unique(text, [](char one, char other) { return one == ' ' && other == ' '; });
  text.erase(repeats.begin(), repeats.end());
  return text;
}

/// The sum of the first column, over the rows of code.
std::uint64_t listed_samples(const std::string& report) {
  std::istringstream lines(report);
  std::uint64_t sum = 0;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::uint64_t samples = 0;
    std::uint64_t stalled = 0;
    if (line.find_first_not_of(' ') < 7 && words >> samples >> stalled) sum += samples;
  }
  return sum;
}

}  // namespace

TEST_CASE("each recorded profile reads, and is written back the same", "[profiler]") {
  std::istringstream in(recording(GENERATE("trace", "metrics", "samples")));
  json again = json::parse(std::visit([](const auto& result) { return json_of(result); }, profiler::read_json(in)));
  json original = json::parse(in.str());
  for (json* one : {&again, &original}) one->erase("summary");
  CHECK(again == original);
}

TEST_CASE("a recorded trace of CUDA links its kernels to their calls, and host time leaves the profiler out",
          "[profiler]") {
  const auto trace = from_json<profiler::Trace>(recording("trace"));
  const auto kernels = events_of(trace, profiler::EventKind::kernel);
  CHECK(std::ranges::equal(kernels, events_of(trace, profiler::EventKind::call, "Stream::launch"), {},
                           &profiler::TraceEvent::id, &profiler::TraceEvent::id));
  const profiler::TraceSummary summary = summarize(trace);
  // Opening the device took 307 ms, of which starting CUPTI took 104.
  CHECK((kernels.size() == 4 && summary.host_time > 203ms && summary.host_time < 210ms));
  const std::string report = squeezed(report_of(trace));
  CHECK((has(report, "** 3.7% 12.4 ms 1 12.4 ms - 12.4 ms 12.4 ms churn(") && has(report, "foreign range") &&
         !has(report, "cuCtxSynchronize")));
}

TEST_CASE("metrics are reported by kernel, longest first and as means, or by launch", "[profiler]") {
  auto metrics = from_json<Metrics>(recording("metrics"));
  CHECK(squeezed(report_of(metrics)).starts_with(R"(Metrics of 4 launches on cuda:0, in 5 passes each

 Share Total Calls DRAM read DRAM written DRAM bandwidth DRAM throughput Kernel
100.0% 12.4 ms 1 171 B 256 KiB 21.1 MB/s 0.0% churn(unsigned int*, unsigned int)
 0.0% 4.99 us 3 28.4 B 0 B 16.8 MB/s 0.0% advance(unsigned int*)

[1] DRAM read, in byte: dram__bytes_read.sum
)"));
  const profiler::MetricsReportOptions by_launch{profiler::MetricsView::launches};
  CHECK(has(squeezed(report_of(metrics, by_launch)),
            "\n 1 1.70 us 1x1x1 256x1x1 16 13 85.3 B 0 B 50.3 MB/s 0.0% advance("));

  metrics.launches[1] = {2, metrics.launches[1].kernel, {}, {}, {}, {}, 1us, {std::nullopt, 0, 0, 0}};
  metrics.metrics[1].label = "a label that is too long for a column";
  metrics.skipped = 1200;
  CHECK(summarize(metrics).at(1).means[0] == value_of(metrics.launches[0].values[0]) / 2);
  const std::string changed = squeezed(report_of(from_json<Metrics>(json_of(metrics)), by_launch));
  CHECK((has(changed, " 2 1.00 us - - - - - 0 B") && has(changed, "DRAM read [2] DRAM") &&
         has(changed, "1,200 more were not measured")));
  metrics.launches[0].values.pop_back();
  refused(gantry::ErrorCode::invalid_argument, [&] { report_of(metrics); }, "one value for each metric");
}

TEST_CASE("samples add up in a tree of inlined calls, or by their innermost line", "[profiler]") {
  const auto samples = from_json<Samples>(recording("samples"));
  const auto figures = [](const SampleRow& row) { return std::array{row.samples, row.stalled, row.self}; };
  const auto tree = summarize(samples);
  REQUIRE((tree.size() == 2 && tree[0].row.children.size() == 1));
  const SampleRow& hot = tree[0].row.children[0];
  using Figures = std::array<std::uint64_t, 3>;
  CHECK((figures(tree[0].row) == Figures{1360, 959, 0} && figures(tree[1].row) == Figures{141, 87, 0}));
  CHECK((figures(hot) == Figures{1328, 934, 152} &&
         figures(hot.children.at(0).children.at(0)) == Figures{706, 532, 706}));
  std::vector<std::uint64_t> flat;
  const auto innermost = summarize(samples, {.flat = true, .noise_floor = 0});
  for (const SampleRow& row : innermost[0].row.children) flat.push_back(row.self);
  CHECK(flat == std::vector<std::uint64_t>{706, 470, 152, 32});

  const std::string report = view(SampleView::tree);
  CHECK(report.starts_with(
      "1,501 samples on cuda:0, one every 2^14 cycles; 0 dropped\n\nchurn(unsigned int*, unsigned int)\n"
      "1,360 samples, 959 stalled: execution 67% issue 29% throttle 4%\n"));
  CHECK(has(report,
            "    706      532   706  execution:wait 61% issue:selected 24%        kernels.cu:4 in scramble(unsigned "
            "int)  return"));
  CHECK(has(view(SampleView::flat), "24%    kernels.cu:4 in scramble"));
  const std::string inked = view(SampleView::tree, true, {.color = true});
  CHECK((has(inked, "\033[34mwait 61%") && has(inked, "\033[32m selected 24%") && has(inked, "\033[33m throttle 4%")));
}

TEST_CASE("a row with at most the noise floor times the root of its parent's samples is hidden", "[profiler]") {
  auto samples = from_json<Samples>(recording("samples"));
  // The first loop has 32 of 1,360 samples, and the function apart 141 of 1,501.
  CHECK(summarize(samples, {.noise_floor = 0.86})[0].row.children.size() == 2);
  CHECK(summarize(samples, {.noise_floor = 0.87})[0].row.children.size() == 1);
  CHECK((summarize(samples, {.noise_floor = 3.6}).size() == 2 && summarize(samples, {.noise_floor = 3.7}).size() == 1));
  CHECK(has(report_of(samples, profiler::SampleReportOptions{.noise_floor = 3.7}),
            "1 function is under the noise floor"));
  refused(gantry::ErrorCode::invalid_argument, [&] { summarize(samples, {.noise_floor = -1}); }, "noise floor");

  samples.reasons.resize(1);
  samples.functions = {{.instructions = {{.counts = {4}}}}};
  CHECK(summarize(samples).empty());
  samples.functions[0].instructions[0].counts = {5};
  CHECK(summarize(samples).size() == 1);
}

TEST_CASE("SASS and PTX are annotated with every sample, with or without source locations", "[profiler]") {
  const SampleView which = GENERATE(SampleView::sass, SampleView::ptx, SampleView::raw_ptx);
  const std::string report = view(which);
  CHECK((listed_samples(report) == 1501 && listed_samples(view(which, false)) == 1501));
  CHECK(
      has(report,
          "// kernels.cu:4 in scramble(unsigned int), from kernels.cu:8 in stir(unsigned int), from kernels.cu:20\n"));
  CHECK_FALSE(has(view(which, false), "kernels.cu"));
  if (which == SampleView::sass) CHECK(has(report, " 0010  S2R R5, SR_CTAID.X\n"));
  if (which == SampleView::ptx)
    CHECK((has(report, " 64  .visible .entry churn(\n") && has(report, " 146    shr.u32 %r54, %r95, 15;\n") &&
           !has(report, " 72\n")));
  if (which == SampleView::raw_ptx) CHECK((has(report, " 64  .visible .entry _Z5churnPjj(\n") && has(report, " 72\n")));
}

TEST_CASE("samples whose indices are out of range are refused", "[profiler]") {
  const char* where =
      GENERATE("/frames/0/symbol", "/frames/0/location", "/frames/0/caller", "/functions/0/ptx", "/functions/0/symbol",
               "/functions/0/kernel", "/functions/0/instructions/0/frame", "/functions/0/instructions/0/counts/0");
  json changed = json::parse(recording("samples"));
  changed[json::json_pointer(where)] = 1000;
  refused(gantry::ErrorCode::invalid_argument, [&] { from_json<Samples>(changed.dump()); }, "damaged");
}

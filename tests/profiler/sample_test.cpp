#include <future>
#include <numeric>
#include <random>

#include "tests/profiler/profiled.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/session.hpp"

using namespace test;
using profiler::SampleRow;
using profiler::Samples;

namespace {

struct Sampling : Fixture {
  bool lacks_sampling() const {
    return lacks(Feature::pc_sampling, [&] { profiler::sample(device, [] { FAIL(); }); });
  }
  /// One warp for each scheduler. Any more would wait their turn at the kernel's first lines, and be sampled there.
  void churn(StreamRef on) const { on.launch(kernels.churn(), {.grid = 32, .block = 128}, words, 2'000'000U); }

  ProfiledKernels kernels{device};
  mutable Buffer<std::uint32_t> words = device.allocate<std::uint32_t>(1U << 18U);
};

const profiler::SampledFunction& function_of(const Samples& samples, std::string_view name) {
  const auto found = std::ranges::find_if(
      samples.functions, [&](const auto& one) { return samples.symbols[one.symbol].name.starts_with(name); });
  INFO(name);
  REQUIRE(found != samples.functions.end());
  return *found;
}

SampleRow row_of(const Samples& samples, std::string_view name, const profiler::SampleSummaryOptions& options = {}) {
  for (const profiler::FunctionSummary& summary : summarize(samples, options)) {
    if (&samples.functions[summary.function] == &function_of(samples, name)) return summary.row;
  }
  return {};
}

std::uint32_t line_at(const Samples& samples, const SampleRow& row) {
  return samples.locations[samples.frames[value_of(row.frame)].location].line;
}

}  // namespace

#define SAMPLE_TEST(name) TEST_CASE_METHOD(Sampling, name, "[profiler][samples]")

SAMPLE_TEST("sampling puts a planted hot line first, with what was inlined there, and a function apart") {
  if (lacks_sampling()) return;
  const Samples samples =
      profiler::sample(device, [&] { std::async(std::launch::async, [&] { churn(stream); }).get(); });
  INFO(report_of(samples));
  CHECK(samples.symbols[samples.functions.at(0).symbol].name == "churn(unsigned int*, unsigned int)");
  const SampleRow whole = row_of(samples, "churn");
  const SampleRow& hot = whole.children.at(0);
  CHECK((line_at(samples, hot) == line_of("hot") && hot.samples > whole.samples * 3 / 4 && hot.self < hot.samples / 4));
  const SampleRow& middle = hot.children.at(0);
  CHECK((line_at(samples, middle) == line_of("middle") &&
         line_at(samples, middle.children.at(0)) == line_of("innermost")));
  CHECK(samples.symbols[samples.frames[value_of(middle.frame)].symbol].name == "stir(unsigned int)");
  CHECK(line_at(samples, row_of(samples, "churn", {.flat = true}).children.at(0)) == line_of("innermost"));
  CHECK(line_at(samples, row_of(samples, "apart").children.at(0)) == line_of("apart"));
  CHECK(has(report_of(samples, profiler::SampleReportOptions{profiler::SampleView::ptx}), "xor.b32"));
  if (run("/usr/bin/env", {"nvdisasm", "--version"}).status != 0) return;
  CHECK(samples.notes.empty());
  CHECK(has(report_of(samples, profiler::SampleReportOptions{profiler::SampleView::sass}), "IMAD"));
}

SAMPLE_TEST("sampling calls a pointer chase a memory stall, in a graph too") {
  if (lacks_sampling()) return;
  Words next(8 * mebibyte);
  std::iota(next.begin(), next.end(), 0U);
  std::ranges::shuffle(next, std::mt19937());
  auto links = device.upload(next);
  const auto chase = kernels.module.kernel<void(const std::uint32_t*, std::uint32_t*, unsigned)>("chase");
  const gantry::GraphExec graph =
      device.capture([&](StreamRef on) { on.launch(chase, {.grid = 256}, links, words, 100'000U); }).instantiate();
  stream.launch(graph);
  const Samples samples = profiler::sample(device, [&] { stream.launch(graph); });
  INFO(report_of(samples));
  const SampleRow top = row_of(samples, "chase").children.at(0);
  const auto most = std::ranges::max_element(top.counts);
  const profiler::StallReason& reason = samples.reasons[static_cast<std::size_t>(most - top.counts.begin())];
  CHECK((line_at(samples, top) == line_of("chase") && *most > top.samples * 9 / 10 && top.stalled >= *most));
  CHECK((reason.name == "long_scoreboard" && reason.group == profiler::StallGroup::memory));
}

SAMPLE_TEST("the samples of thousands of instructions add up to the total, which follows the period") {
  if (lacks_sampling()) return;
  const auto sprawl = kernels.module.kernel<void(std::uint32_t*, unsigned)>("sprawl");
  const auto work = [&] { stream.launch(sprawl, {.grid = 1024, .block = 256}, words, 400U); };
  const Samples often = profiler::sample(device, work, {.period_log2 = 12});
  const Samples usual = profiler::sample(device, work);
  const auto sampled = std::ranges::count_if(function_of(often, "sprawl").instructions,
                                             [](const auto& one) { return !one.counts.empty(); });
  INFO(sampled << " instructions, " << often.total << " and " << usual.total << " samples");
  CHECK((sampled > 2048 && usual.period_log2 == 14));
  for (const Samples* samples : {&often, &usual})
    CHECK(row_of(*samples, "sprawl").samples + samples->dropped == samples->total);
  CHECK((often.total > 3 * usual.total && often.total < 5 * usual.total));
}

SAMPLE_TEST("a module that is unloaded keeps its samples, and source that is compiled meanwhile gets its lines") {
  if (lacks_sampling()) return;
  const Samples samples = profiler::sample(device, [&] {
    for (const std::string name : {"first", "second"}) {
      const std::string source =
          "__global__ void " + name +
          "(unsigned* x, unsigned n) {\n  unsigned y = *x;\n  while (n--) y = y * y + n;\n  *x = y;\n}";
      stream.launch(device.compile(source).kernel<void(std::uint32_t*, unsigned)>(name), {.grid = 1024, .block = 256},
                    words, 200'000U);
      stream.synchronize();
      device.trim();
    }
  });
  INFO(report_of(samples));
  const SampleRow first = row_of(samples, "first");
  const SampleRow second = row_of(samples, "second");
  CHECK((line_at(samples, first.children.at(0)) == 3 && line_at(samples, second.children.at(0)) == 3));
  CHECK((first.samples < 2 * second.samples && second.samples < 2 * first.samples));
}

SAMPLE_TEST("sampling a program shows what it can without nvdisasm, and has the lines of what that compiles") {
  if (lacks_sampling()) return;
  const Outcome outcome = run("gantry", {"profile", "--sample", "--", prefix() / "bin/gantry-profiled", "compiling"},
                              {{"GANTRY_BACKEND", device.id()}, {"GANTRY_NVDISASM", "/nonexistent/nvdisasm"}});
  INFO(outcome.output);
  CHECK((outcome.status == 0 && outcome.says("there is no SASS, since nvdisasm was not found")));
  CHECK((outcome.says("kernels.cu:" + std::to_string(line_of("hot"))) && outcome.says("x = stir(x);")));
}

SAMPLE_TEST("a period that the hardware lacks is refused, and no work gives no samples") {
  for (const unsigned period : {4U, 32U})
    refused(invalid_argument, [&] { profiler::sample(device, [] {}, {period}); }, "from 5 to 31");
  if (lacks_sampling()) return;
  CHECK_THROWS_AS(profiler::sample(device, [] { throw std::range_error("of the work"); }), std::range_error);
  CHECK(has(report_of(profiler::sample(device, [] {})), "No kernel was sampled"));
}

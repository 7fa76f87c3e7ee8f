#include <future>

#include "tests/profiler/profiled.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/session.hpp"

using namespace test;
using profiler::Metrics;

namespace {

struct Measuring : Fixture {
  bool lacks_metrics() const {
    return lacks(Feature::hardware_metrics, [&] { profiler::measure(device, [] { FAIL(); }); });
  }

  ProfiledKernels kernels{device};
};

Words advanced(Words words, int times) {
  for (std::uint32_t& word : words) {
    for (int i = 0; i < times; ++i) word = word * 3 + 1;
  }
  return words;
}

bool is_near(double value, double expected) {
  UNSCOPED_INFO(value << " against " << expected);
  return std::abs(value / expected - 1) < 0.1;
}

}  // namespace

#define METRICS_TEST(name) TEST_CASE_METHOD(Measuring, name, "[profiler][metrics]")

METRICS_TEST("a copy kernel's DRAM bytes agree with its size, and with ncu, within 10%") {
  if (lacks_metrics()) return;
  constexpr double bytes = 512.0 * mebibyte;
  const Scratch scratch;
  const std::string program = prefix() / "bin/gantry-profiled";
  const Variables variables{{"GANTRY_BACKEND", device.id()}};
  const Outcome ours = run(
      "gantry", {"profile", "--metrics", "memory", "--json", scratch.path() / "m.json", "--", program, "duplicating"},
      variables);
  INFO(ours.output);
  REQUIRE(ours.status == 0);
  const auto metrics = from_json<Metrics>(read_file(scratch.path() / "m.json"));
  REQUIRE((metrics.launches.size() == 1 && metrics.metrics.size() == 4));
  const auto& values = metrics.launches[0].values;
  CHECK((metrics.metrics[0].label == "DRAM read" && metrics.metrics[0].unit == "byte" &&
         metrics.metrics[2].unit == "byte/s"));
  for (const std::size_t i : {0U, 1U}) CHECK(is_near(value_of(values[i]), bytes));
  CHECK(is_near(value_of(values[2]),
                2 * bytes / std::chrono::duration<double>(value_of(metrics.launches[0].duration)).count()));

  if (run("/usr/bin/env", {"ncu", "--version"}).status != 0) {
    skip("ncu is not on PATH");
    return;
  }
  const Outcome theirs = run("/usr/bin/env",
                             {"LC_ALL=C", "ncu", "--clock-control=none", "--print-units=base",
                              "--metrics=dram__bytes_read.sum,dram__bytes_write.sum", program, "duplicating"},
                             variables);
  INFO(theirs.output);
  for (const std::size_t i : {0U, 1U}) {
    std::istringstream row(theirs.output.substr(theirs.output.find(metrics.metrics[i].name)));
    std::string word;
    double value = 0;
    REQUIRE(row >> word >> word >> value);
    CHECK(is_near(value_of(values[i]), value));
  }
}

METRICS_TEST(
    "kernels that update memory in place give the same result under replay, in a graph and past the limit too") {
  if (lacks_metrics()) return;
  const Words start = noise(1U << 16U);
  auto words = device.upload(start);
  const auto advance = kernels.advance();
  const auto step = [&](StreamRef on) { on.launch(advance, {.grid = 256, .block = 256}, words); };
  const Metrics metrics = profiler::measure(device,
                                            [&] {
                                              step(stream);
                                              const gantry::GraphExec graph = device
                                                                                  .capture([&](StreamRef on) {
                                                                                    for (int i = 0; i < 3; ++i)
                                                                                      step(on);
                                                                                  })
                                                                                  .instantiate();
                                              stream.launch(graph);
                                              std::async(std::launch::async, [&] { step(stream); }).get();
                                              for (int i = 0; i < 4; ++i) step(stream);
                                            },
                                            {.max_launches = 4});
  INFO(report_of(metrics));
  CHECK_SAME(stream.download(words), advanced(start, 9));
  CHECK((metrics.passes > 1 && metrics.launches.size() == 4 && metrics.skipped == 2));
  CHECK((metrics.notes.size() == 1 && has(metrics.notes[0], "graph")));
}

METRICS_TEST("the overview tells a kernel that computes from one that moves memory") {
  if (lacks_metrics()) return;
  auto words = device.allocate<std::uint32_t>(64 * mebibyte);
  const Metrics metrics = profiler::measure(device, [&] {
    stream.launch(kernels.advance(), {.grid = words.size() / 256, .block = 256}, words);
    stream.launch(kernels.churn(), {.grid = 4096, .block = 256}, words, 5000U);
  });
  INFO(report_of(metrics));
  const auto summary = profiler::summarize(metrics);
  REQUIRE((summary.size() == 2 && metrics.metrics.size() == 2));
  CHECK((metrics.metrics[0].label == "Compute throughput" && metrics.metrics[1].unit == "%"));
  CHECK((summary[0].kernel.starts_with("churn") && summary[0].means[0] > 50 && summary[0].means[1] < 10));
  CHECK((summary[1].means[1] > 50 && summary[1].means[1] <= 100 && summary[1].means[0] < summary[1].means[1]));
}

METRICS_TEST("each of 512 launches from several threads has its own values, shape and stream") {
  if (lacks_metrics()) return;
  auto words = device.allocate<std::uint32_t>(mebibyte);
  const auto advance = kernels.advance();
  const auto launch_many = [&](unsigned block) {
    const Stream own = device.create_stream();
    for (unsigned grid = 1; grid <= 260; ++grid) own.launch(advance, {.grid = grid, .block = block}, words);
  };
  const Metrics metrics = profiler::measure(
      device,
      [&] {
        auto other = std::async(std::launch::async, launch_many, 64);
        launch_many(128);
        other.get();
      },
      {.names = {"smsp__threads_launched.sum", " smsp__threads_launched.sum", "gpu__time_duration.sum"}});
  REQUIRE((metrics.launches.size() == 512 && metrics.skipped == 8 && metrics.metrics.size() == 2));
  CHECK((has(metrics.metrics[0].label, "threads") && metrics.metrics[1].unit == "ns" && metrics.device == device.id()));
  std::map<std::uint64_t, unsigned> blocks;
  for (std::size_t i = 0; i < metrics.launches.size(); ++i) {
    const profiler::MeasuredLaunch& launch = metrics.launches[i];
    REQUIRE((launch.id == i + 1 && launch.kernel == "advance(unsigned int*)" && value_of(launch.duration).count() > 0));
    REQUIRE(launch.values[0] == value_of(launch.grid).x * value_of(launch.block).x);
    REQUIRE(launch.registers >= advance.attributes().registers);
    REQUIRE(blocks.try_emplace(value_of(launch.stream), value_of(launch.block).x).first->second ==
            value_of(launch.block).x);
  }
  CHECK(blocks.size() == 2);
}

METRICS_TEST("an unknown metric is refused by name before the work runs") {
  refused(invalid_argument, [&] { profiler::measure(device, [] {}, {.max_launches = 0}); }, "from 1 to");
  refused(invalid_argument, [] { profiler::measure({}, [] {}); }, "empty");
  if (lacks_metrics()) return;
  const auto with = [&](const char* name) {
    return [&, name] { profiler::measure(device, [] { FAIL(); }, {.names = {"dram__bytes.sum", name}}); };
  };
  refused(invalid_argument, with("no_such__thing.sum"), "'no_such__thing.sum' is an unknown metric");
  refused(invalid_argument, with("dram__bytes.nonsense"), "'dram__bytes.nonsense' is an unknown metric");
  refused(invalid_argument, with(""), "unknown metric");
  refused(invalid_argument, with("dram__bytes"), "incomplete", "dram__bytes.sum");
  CHECK_THROWS_AS(profiler::measure(device, [] { throw std::range_error("of the work"); }), std::range_error);
  CHECK(profiler::measure(device, [] {}).launches.empty());
}

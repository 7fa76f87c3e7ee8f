// What CUPTI adds to a trace, and what happens without it.

#include "tests/interop/neighbour.hpp"
#include "tests/interop/raw_cuda.hpp"
#include "tests/profiler/profiled.hpp"

using namespace test;
using Kind = profiler::EventKind;

#define CUPTI_TEST(name) TEST_CASE_METHOD(Neighbour, name, "[profiler][cuda]")

CUPTI_TEST("a trace has the kernels of cuBLAS and of <<<>>>, each with the call that launched it") {
  if (lacks_cuda()) return;
  void* const library = dlopen((prefix() / "lib/gantry-tests/neighbour.so").c_str(), RTLD_NOW);
  if (library == nullptr) {
    skip("the tests were built without cuBLAS");
    return;
  }
  const auto increment = reinterpret_cast<decltype(&neighbour_increment)>(dlsym(library, "neighbour_increment"));
  const auto multiply = reinterpret_cast<decltype(&neighbour_multiply)>(dlsym(library, "neighbour_multiply"));
  auto values = device.upload(std::vector<float>(8192, 1));
  const profiler::Trace trace = profiler::trace([&] {
    CHECK(increment(raw, values.data(), 4096));
    CHECK(multiply(raw, values.data(), values.data(), values.data() + 4096, 64));
  });
  INFO(report_of(trace));
  const auto kernels = events_of(trace, Kind::kernel);
  REQUIRE(kernels.size() >= 2);
  CHECK((kernels[0].name == "increment(float*, int)" && value_of(kernels[0].shape).grid.x == 16));
  CHECK(has(kernels[1].name.view(), "gemm"));
  const auto calls = events_of(trace, Kind::driver_call);
  for (const profiler::TraceEvent& kernel : kernels) {
    const auto call = std::ranges::find(calls, kernel.id, &profiler::TraceEvent::id);
    CHECK((call != calls.end() && has(call->name.view(), "Launch")));
  }
  CHECK(stream.read(values.subspan(4096, 1)) == 256);
}

CUPTI_TEST("a program's own NVTX ranges are in its trace, and Gantry's are there once") {
  if (lacks_cuda()) return;
  const Scratch scratch;
  const Outcome outcome =
      run("gantry",
          {"profile", "--json", scratch.path() / "t.json", "--", prefix() / "bin/gantry-profiled", "foreign_ranges"},
          {{"GANTRY_BACKEND", device.id()}, {"NVTX_INJECTION64_PATH", ""}});
  INFO(outcome.output);
  const auto trace = from_json<profiler::Trace>(read_file(scratch.path() / "t.json"));
  const auto ranges = events_of(trace, Kind::range);
  const auto marks = events_of(trace, Kind::mark, "foreign mark");
  REQUIRE((ranges.size() == 2 && marks.size() == 1));
  CHECK((ranges[0].name == "own range" && ranges[1].name == "foreign range" && ranges[0].track == ranges[1].track));
  CHECK((ranges[1].start < marks[0].start && marks[0].start < end_of(ranges[1]) &&
         end_of(ranges[1]) < end_of(ranges[0])));
}

CUPTI_TEST("without CUPTI, a trace uses events and says so, and only metrics and sampling are off") {
  if (lacks_cuda()) return;
  const Variables without{{"GANTRY_BACKEND", device.id()}, {"GANTRY_CUPTI", "/nonexistent/libcupti.so"}};
  const Outcome traced = run("gantry-profiled", {"tracing"}, without);
  INFO(traced.output);
  CHECK((traced.status == 0 && traced.says("timed by events") && traced.says("advance(unsigned int*)") &&
         !traced.says("Driver calls")));
  const Outcome measured = run("gantry-profiled", {"measuring"}, without);
  INFO(measured.output);
  CHECK((measured.says("Feature::hardware_metrics") && measured.says("GANTRY_CUPTI is '/nonexistent")));
}

CUPTI_TEST("CUPTI's other subscriber is named as the cause, and a profile works once it has left") {
  if (lacks_cuda() || lacks(Feature::pc_sampling, [&] { profiler::sample(device, [] {}); })) return;
  void* const cupti = dlopen("libcupti.so.13", RTLD_NOW | RTLD_NOLOAD);
  REQUIRE(cupti != nullptr);
  void* subscriber = nullptr;
  REQUIRE(reinterpret_cast<int (*)(void**, void (*)(), void*)>(dlsym(cupti, "cuptiSubscribe"))(
              &subscriber, [] {}, nullptr) == 0);
  refused(unavailable, [] { profiler::trace([] { FAIL(); }); }, "already has a subscriber", "GANTRY_EXTERNAL_PROFILER");
  refused(unavailable, [&] { profiler::measure(device, [] { FAIL(); }); }, "already has a subscriber");
  refused(unavailable, [&] { profiler::sample(device, [] { FAIL(); }); }, "already has a subscriber");
  REQUIRE(reinterpret_cast<int (*)(void*)>(dlsym(cupti, "cuptiUnsubscribe"))(subscriber) == 0);
  auto words = device.allocate<std::uint32_t>(4);
  CHECK(events_of(profiler::trace([&] { stream.fill(words, 1U); }), Kind::fill).size() == 1);
}

CUPTI_TEST("counters that are not permitted are refused with the way to permit them") {
  if (lacks_cuda() || lacks(Feature::pc_sampling, [&] { profiler::sample(device, [] {}); })) return;
  const std::string mode = GENERATE("--sample", "--metrics=overview");
  const Outcome outcome =
      run("gantry", {"profile", mode, "--", prefix() / "bin/gantry-profiled", "plain"},
          {{"GANTRY_BACKEND", device.id()}, {"GANTRY_CUPTI", prefix() / "lib/gantry-tests/forbidding-cupti.so"}});
  INFO(outcome.output);
  CHECK(
      (outcome.status == 1 && outcome.says("no permission") && outcome.says("NVreg_RestrictProfilingToAdminUsers=0")));
  CHECK(outcome.says("the word is 13"));
}

CUPTI_TEST("under Nsight Compute, a trace or start and stop choose what it collects, and ranges reach it") {
  if (lacks_cuda()) return;
  if (run("/usr/bin/env", {"ncu", "--version"}).status != 0) {
    skip("ncu is not on PATH");
    return;
  }
  const std::string name = GENERATE("selective", "started");
  const std::string filter =
      name == "started" ? "--profile-from-start=off" : GENERATE("--profile-from-start=off", "--nvtx-include=chosen/");
  const Outcome outcome = run("/usr/bin/env",
                              {"ncu", "--clock-control=none", "--metrics=gpu__time_duration.sum", "--nvtx", filter,
                               prefix() / "bin/gantry-profiled", name},
                              {{"GANTRY_BACKEND", device.id()}, {"NVTX_INJECTION64_PATH", ""}});
  INFO(outcome.output);
  CHECK((outcome.status == 0 && outcome.says("An external profiler collected") == (name == "selective") &&
         outcome.says("churn(")));
  CHECK_FALSE(outcome.says("advance("));
}

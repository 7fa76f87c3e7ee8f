// Programs for the tests to profile, and cases that need a process of their own.

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <iostream>
#include <map>

#include <gantry/context.hpp>
#include <gantry/types.hpp>

#include "tests/profiler/profiled.hpp"

#ifdef GANTRY_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace {

using namespace test;

/// Knows nothing of the profiler, and returns with work still to do.
void work_on(gantry::Device device) {
  const gantry::Stream stream = device.create_stream();
  const ProfiledKernels kernels(device);
  auto words = stream.upload(std::vector<std::uint32_t>(256));
  for (int i = 0; i < 3; ++i) stream.launch(kernels.advance(), {.block = 256}, words);
  std::cout << "the word is " << stream.read(words) << std::endl;  // NOLINT(performance-avoid-endl): it may fork next.
  const bool is_software = device.properties().kind == gantry::DeviceKind::software;
  stream.launch(kernels.churn(), {.block = 256}, words, is_software ? 100U : 1'000'000U);
}

void plain() { work_on(gantry::open()); }

void failing() {
  plain();
  std::exit(7);
}

void forking() {
  plain();
  if (fork() == 0) std::exit(0);
  wait(nullptr);
}

void in_context() {
  const gantry::Context context = gantry::create_context("");
  work_on(context.device());
}

void compiling() {
  const gantry::Device device = gantry::open();
  auto words = device.allocate<std::uint32_t>(256);
  const auto churn = device.load_module(data("profiler/kernels.cu")).kernel<void(std::uint32_t*, unsigned)>("churn");
  device.create_stream().launch(churn, {.block = 256}, words, 1'000'000U);
}

void duplicating() {
  constexpr std::size_t count = std::size_t{1} << 25U;
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  auto from = stream.allocate<uint4>(count);
  auto to = stream.allocate<uint4>(count);
  stream.launch(ProfiledKernels(device).module.kernel<void(const uint4*, uint4*)>("duplicate"),
                {.grid = count / 256, .block = 256}, from, to);
  stream.synchronize();
}

void tracing() {
  const gantry::Device device = gantry::open();
  profiler::print(std::cout, profiler::trace([&] { work_on(device); }));
}

void measuring() {
  const gantry::Device device = gantry::open();
  profiler::print(std::cout, profiler::measure(device, [&] { work_on(device); }));
}

void annotating() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  auto words = stream.allocate<std::uint32_t>(256);
  {
    const profiler::Range outer("outer");
    stream.fill(words, 1U);
    profiler::mark("between");
    const profiler::Range inner("inner");
    stream.fill(words, 2U);
  }
  stream.fill(words, 3U);
  std::cout << "the word is " << stream.read(words) << '\n';
}

/// Only `churn` is within what an external profiler is asked for.
void selective() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  const ProfiledKernels kernels(device);
  auto words = stream.upload(std::vector<std::uint32_t>(256));
  profiler::stop();
  stream.launch(kernels.advance(), {.block = 256}, words);
  const profiler::Trace trace = profiler::trace([&] {
    const profiler::Range range("chosen");
    stream.launch(kernels.churn(), {.block = 256}, words, 100U);
  });
  stream.launch(kernels.advance(), {.block = 256}, words);
  stream.synchronize();
  profiler::print(std::cout, trace);
}

void foreign_ranges() {
#ifdef GANTRY_HAS_NVTX
  nvtxMarkA("before any device");
  const gantry::Device device = gantry::open();
  const profiler::Range own("own range");
  nvtxRangePushA("foreign range");
  work_on(device);
  nvtxMarkA("foreign mark");
  nvtxRangePop();
#endif
}

void million() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  const auto advance = ProfiledKernels(device).advance();
  auto words = stream.upload(std::vector<std::uint32_t>(1));
  const auto peak_mebibytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
  };
  const auto run = [&](int launches, const profiler::TraceOptions& options) {
    const long before = peak_mebibytes();
    const profiler::Trace trace = profiler::trace(
        [&] {
          for (int i = 0; i < launches; ++i) stream.launch(advance, {}, words);
        },
        options);
    const auto kernels = std::ranges::count(trace.events, profiler::EventKind::kernel, &profiler::TraceEvent::kind);
    std::cout << kernels << ' ' << trace.events.size() << ' ' << trace.dropped << ' ' << peak_mebibytes() - before
              << '\n';
  };
  const bool is_software = device.properties().kind == gantry::DeviceKind::software;
  run(50'000, {.max_bytes = 8U << 20U});
  run(is_software ? 100'000 : 1'000'000, {.max_bytes = 8U << 20U});
  if (!is_software) run(1'000'000, {});
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> programs{{"plain", plain},
                                                   {"failing", failing},
                                                   {"forking", forking},
                                                   {"in_context", in_context},
                                                   {"compiling", compiling},
                                                   {"duplicating", duplicating},
                                                   {"tracing", tracing},
                                                   {"measuring", measuring},
                                                   {"annotating", annotating},
                                                   {"selective", selective},
                                                   {"foreign_ranges", foreign_ranges},
                                                   {"million", million}};
  programs.at(argc > 1 ? argv[1] : "")();
  return 0;
} catch (const std::exception& error) {
  std::cout << "refused: " << error.what() << '\n';
  return 3;
}

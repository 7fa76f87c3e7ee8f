// Programs for the tests to profile, and cases that need a process of their own.

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <functional>
#include <iostream>
#include <map>
#include <thread>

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

/// The callback comes due after the static objects that it might use are gone.
void late_callback() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  static std::atomic<bool> is_gone{false};
  static const struct Going {
    ~Going() { is_gone = true; }
  } going;
  stream.add_callback([] {
    while (!is_gone) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
  });
  stream.add_callback([] { std::cout << "too late" << std::endl; });  // NOLINT(performance-avoid-endl)
}

void held() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  work_on(device);
  device.synchronize();
  static std::atomic<bool> is_held{false};
  stream.add_callback([] {
    is_held = true;
    std::this_thread::sleep_for(std::chrono::seconds(8));
  });
  while (!is_held) std::this_thread::yield();
}

void exiting_in_callback() {
  const gantry::Stream stream = gantry::open().create_stream();
  stream.add_callback([] { std::exit(5); });
  pause();
}

void killed() {
  plain();
  raise(SIGKILL);
}

void in_two_contexts() {
  work_on(gantry::open());
  const gantry::Context context = gantry::create_context("");
  work_on(context.device());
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
void select_by(const std::function<void(const std::function<void()>&)>& collect) {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  const ProfiledKernels kernels(device);
  auto words = stream.upload(std::vector<std::uint32_t>(256));
  profiler::stop();
  stream.launch(kernels.advance(), {.block = 256}, words);
  collect([&] {
    const profiler::Range range("chosen");
    stream.launch(kernels.churn(), {.block = 256}, words, 100U);
  });
  stream.launch(kernels.advance(), {.block = 256}, words);
  stream.synchronize();
}

void selective() {
  select_by([](const auto& work) { profiler::print(std::cout, profiler::trace(work)); });
}

void started() {
  select_by([](const auto& work) {
    profiler::start();
    profiler::start();
    work();
    profiler::stop();
    profiler::stop();
  });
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
                                                   {"late_callback", late_callback},
                                                   {"held", held},
                                                   {"exiting_in_callback", exiting_in_callback},
                                                   {"killed", killed},
                                                   {"in_two_contexts", in_two_contexts},
                                                   {"started", started},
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

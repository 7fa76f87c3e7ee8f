#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <gantry/device.hpp>

namespace gantry::profiler {

enum class MetricPreset {
  overview,  ///< How near each kernel is to the peak throughput of computing and of memory.
  memory,    ///< Its traffic to and from DRAM.
};

struct MetricsOptions {
  MetricPreset preset = MetricPreset::overview;
  /// CUPTI's, such as "sm__inst_executed.sum". If there are any, they replace the preset.
  std::vector<std::string> names{};
  /// Later ones run as usual, and are only counted.
  std::size_t max_launches = 512;
};

struct Metric {
  /// CUPTI's.
  std::string name{};
  std::string label{};
  /// Such as "byte", "byte/s" or "%"; empty for a plain number.
  std::string unit{};
};

struct MeasuredLaunch {
  /// From 1, in the order of launching.
  std::uint64_t id = 0;
  /// Demangled.
  std::string kernel{};
  std::optional<Dim3> grid{};
  std::optional<Dim3> block{};
  std::optional<std::uint32_t> registers{};
  /// Numbered as in a trace.
  std::optional<std::uint64_t> stream{};
  /// Of one pass.
  std::optional<std::chrono::nanoseconds> duration{};
  /// One for each metric. None where it has no value, as a rate of nothing.
  std::vector<std::optional<double>> values{};
};

struct Metrics {
  std::string device{};
  std::vector<Metric> metrics{};
  /// How often each kernel ran.
  std::uint32_t passes = 0;
  std::vector<MeasuredLaunch> launches{};
  /// Launches that were not measured.
  std::uint64_t skipped = 0;
  /// What is missing, and why.
  std::vector<std::string> notes{};
};

struct KernelMetrics {
  std::string kernel{};
  std::size_t calls = 0;
  std::chrono::nanoseconds total{};
  /// Of all measured launches' time.
  double share = 0;
  /// Over the launches that have a value.
  std::vector<std::optional<double>> means{};
};

/// The greatest total first.
GANTRY_API std::vector<KernelMetrics> summarize(const Metrics& metrics);

}  // namespace gantry::profiler

namespace gantry::detail {
GANTRY_API profiler::Metrics measure(Device device, const std::function<void()>& work,
                                     const profiler::MetricsOptions& options, Location where);
}

namespace gantry::profiler {

/// Runs `work` once, and reads the hardware's counters for each kernel that any thread launches on the device
/// meanwhile. Kernels then run one at a time, each as often as the metrics need, with its memory restored in between.
/// It waits for the device before and after. Needs `Feature::hardware_metrics`.
template <std::invocable Work>
Metrics measure(Device device, Work&& work, const MetricsOptions& options = {}, Location where = Location::current()) {
  return detail::measure(device, [&] { work(); }, options, where);
}

}  // namespace gantry::profiler

#include "profiler/analysis/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/demangle.hpp"
#include "profiler/analysis/ranking.hpp"
#include "profiler/validation.hpp"

namespace gantry::profiler {
namespace {

constexpr std::string_view duration_metric = "gpu__time_duration.sum";

struct Known {
  std::optional<MetricPreset> preset;
  std::string_view name;
  std::string_view label;
};

constexpr auto presets = std::to_array<Known>({
    {std::nullopt, duration_metric, "Duration"},
    {MetricPreset::overview, "sm__throughput.avg.pct_of_peak_sustained_elapsed", "Compute throughput"},
    {MetricPreset::overview, "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", "Memory throughput"},
    {MetricPreset::memory, "dram__bytes_read.sum", "DRAM read"},
    {MetricPreset::memory, "dram__bytes_write.sum", "DRAM written"},
    {MetricPreset::memory, "dram__bytes.sum.per_second", "DRAM bandwidth"},
    {MetricPreset::memory, "dram__throughput.avg.pct_of_peak_sustained_elapsed", "DRAM throughput"},
});

std::vector<std::string> chosen(const MetricsOptions& options) {
  std::vector<std::string> names;
  for (const std::string& given : options.names) {
    if (const std::string_view name = text::trim(given); std::ranges::count(names, name) == 0) names.emplace_back(name);
  }
  for (const Known& known : presets) {
    if (options.names.empty() && known.preset == options.preset) names.emplace_back(known.name);
  }
  return names;
}

std::string unit_of(std::string_view given) {
  constexpr std::string_view rate = "/second";
  if (given.ends_with(rate)) return unit_of(given.substr(0, given.size() - rate.size())) + "/s";
  return given == "percent" ? "%" : given == "nanosecond" ? "ns" : given == "unitless" ? "" : std::string(given);
}

Metric describe(const std::string& name, const backend::CounterRecords::Metric& metric) {
  const auto* known = std::ranges::find(presets, name, &Known::name);
  std::string label = known != presets.end() ? std::string(known->label) : metric.description;
  return {name, label.empty() ? name : label, unit_of(metric.unit)};
}

}  // namespace

std::vector<std::string> counters_for(const MetricsOptions& options) {
  std::vector<std::string> names = chosen(options);
  if (std::ranges::count(names, duration_metric) == 0) names.emplace_back(duration_metric);
  return names;
}

Metrics to_metrics(const backend::CounterRecords& records, const MetricsOptions& options, const std::string& device) {
  const std::vector<std::string> names = chosen(options);
  const auto duration = static_cast<std::size_t>(std::ranges::find(names, duration_metric) - names.begin());
  Metrics metrics{.device = device, .passes = records.passes, .skipped = records.skipped};
  for (std::size_t i = 0; i < names.size(); ++i) metrics.metrics.push_back(describe(names[i], records.metrics.at(i)));
  for (const backend::CounterRecords::Launch& launch : records.launches) {
    const double nanoseconds = launch.values.at(duration);
    MeasuredLaunch& measured =
        metrics.launches.emplace_back(MeasuredLaunch{metrics.launches.size() + 1, text::demangled(launch.symbol),
                                                     launch.grid, launch.block, launch.registers, launch.stream});
    if (std::isfinite(nanoseconds)) measured.duration.emplace(std::llround(nanoseconds));
    for (std::size_t i = 0; i < names.size(); ++i)
      measured.values.push_back(std::isfinite(launch.values[i]) ? std::optional(launch.values[i]) : std::nullopt);
  }
  if (records.skipped_graphs != 0)
    metrics.notes.push_back(
        text::join("kernels in graphs are not measured, since CUPTI cannot replay them; launches of graphs: ",
                   records.skipped_graphs));
  return metrics;
}

std::vector<KernelMetrics> summarize(const Metrics& metrics) {
  using namespace std::chrono_literals;
  validate(metrics);
  std::map<std::string_view, std::vector<const MeasuredLaunch*>> by_kernel;
  std::chrono::duration<double, std::nano> whole{};
  for (const MeasuredLaunch& launch : metrics.launches) {
    by_kernel[launch.kernel].push_back(&launch);
    whole += launch.duration.value_or(0ns);
  }
  std::vector<KernelMetrics> kernels;
  for (const auto& [name, launches] : by_kernel) {
    KernelMetrics& kernel = kernels.emplace_back(KernelMetrics{std::string(name), launches.size()});
    for (const MeasuredLaunch* launch : launches)
      kernel.total += std::min(launch->duration.value_or(0ns), std::chrono::nanoseconds::max() - kernel.total);
    if (whole.count() != 0) kernel.share = kernel.total / whole;
    for (std::size_t i = 0; i < metrics.metrics.size(); ++i) {
      double sum = 0;
      double count = 0;
      for (const MeasuredLaunch* launch : launches) {
        sum += launch->values[i].value_or(0);
        count += launch->values[i] ? 1 : 0;
      }
      kernel.means.push_back(count != 0 ? std::optional(sum / count) : std::nullopt);
    }
  }
  rank(kernels, &KernelMetrics::total);
  return kernels;
}

}  // namespace gantry::profiler

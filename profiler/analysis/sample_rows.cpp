// From each instruction's samples to those of functions and source locations.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "api/src/entry.hpp"
#include "profiler/analysis/ranking.hpp"
#include "profiler/analysis/samples.hpp"
#include "profiler/validation.hpp"

namespace gantry::profiler {
namespace {

constexpr auto group_names = std::to_array<std::string_view>({"memory", "throttle", "sync", "execution", "issue"});

bool is_noise(std::uint64_t samples, std::uint64_t of_parent, double noise_floor) {
  return static_cast<double>(samples) <= noise_floor * std::sqrt(static_cast<double>(of_parent));
}

void prune(SampleRow& row, double noise_floor) {
  std::erase_if(row.children,
                [&](const SampleRow& child) { return is_noise(child.samples, row.samples, noise_floor); });
  rank(row.children, &SampleRow::samples);
  for (SampleRow& child : row.children) prune(child, noise_floor);
}

/// The frames from the function down to this one.
std::vector<std::size_t> path_to(const Samples& samples, std::optional<std::size_t> frame, bool flat) {
  std::vector<std::size_t> path;
  for (; frame && (!flat || path.empty()); frame = samples.frames[*frame].caller) path.push_back(*frame);
  std::ranges::reverse(path);
  return path;
}

SampleRow row_of(const Samples& samples, const SampledFunction& function, bool flat) {
  const auto place_of = [&](std::size_t frame) {
    return std::pair(samples.frames[frame].symbol, samples.frames[frame].location);
  };
  SampleRow root{.counts = std::vector<std::uint64_t>(samples.reasons.size())};
  for (const Instruction& instruction : function.instructions) {
    if (instruction.counts.empty()) continue;
    SampleRow* row = &root;
    const std::uint64_t before = root.samples;
    add_counts(root, instruction.counts, samples.reasons);
    for (const std::size_t frame : path_to(samples, instruction.frame, flat)) {
      const auto found = std::ranges::find_if(
          row->children, [&](const SampleRow& child) { return place_of(child.frame.value_or(0)) == place_of(frame); });
      row = found != row->children.end() ? &*found : &row->children.emplace_back(SampleRow{frame});
      add_counts(*row, instruction.counts, samples.reasons);
    }
    row->self += root.samples - before;
  }
  return root;
}

}  // namespace

std::string_view name(StallGroup group) noexcept {
  const auto index = static_cast<std::size_t>(group);
  return index < group_names.size() ? group_names[index] : "unknown";
}

void add_counts(SampleRow& row, std::span<const std::uint64_t> counts, std::span<const StallReason> reasons) {
  row.counts.resize(reasons.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    row.counts[i] += counts[i];
    row.samples += counts[i];
    if (reasons[i].group != StallGroup::issue) row.stalled += counts[i];
  }
}

std::vector<FunctionSummary> summarize(const Samples& samples, const SampleSummaryOptions& options) {
  validate(samples);
  if (std::isnan(options.noise_floor) || options.noise_floor < 0)
    detail::fail(ErrorCode::invalid_argument, "the noise floor must be 0 or more");
  std::vector<FunctionSummary> functions;
  std::uint64_t all = 0;
  for (const SampledFunction& function : samples.functions) {
    functions.push_back({functions.size(), row_of(samples, function, options.flat)});
    all += functions.back().row.samples;
    prune(functions.back().row, options.noise_floor);
  }
  std::erase_if(functions,
                [&](const FunctionSummary& one) { return is_noise(one.row.samples, all, options.noise_floor); });
  rank(functions, [](const FunctionSummary& one) { return one.row.stalled; });
  return functions;
}

}  // namespace gantry::profiler

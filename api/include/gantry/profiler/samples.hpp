#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gantry/device.hpp>

namespace gantry::profiler {

struct SampleOptions {
  /// Each multiprocessor takes a sample every 2^n cycles; from 5 to 31.
  unsigned period_log2 = 14;
};

/// A warp in the group `issue` could run. In any other it is stalled.
enum class StallGroup { memory, throttle, sync, execution, issue };

GANTRY_API std::string_view name(StallGroup group) noexcept;

struct StallReason {
  /// NVIDIA's, such as "long_scoreboard".
  std::string name{};
  StallGroup group = StallGroup::execution;
};

struct Symbol {
  std::string mangled{};
  std::string name{};
};

struct SourceLocation {
  std::string file{};
  std::uint32_t line = 0;
  /// Of that line, if the file could be read.
  std::optional<std::string> text{};
};

// The numbers of type size_t below are indices into the vectors of `Samples`.

/// A place in a function.
struct Frame {
  std::size_t symbol = 0;
  std::size_t location = 0;
  /// Where that function was inlined. It comes earlier among the frames.
  std::optional<std::size_t> caller{};
};

struct Instruction {
  /// As nvdisasm prints it.
  std::uint64_t offset = 0;
  std::optional<std::string> sass{};
  /// The innermost.
  std::optional<std::size_t> frame{};
  /// From 1, in its function's PTX.
  std::optional<std::uint32_t> ptx_line{};
  /// The samples for each reason; empty if it has none.
  std::vector<std::uint64_t> counts{};
};

/// A kernel, or a function that was not inlined.
struct SampledFunction {
  std::size_t symbol = 0;
  /// The symbol of the kernel whose own copy of the function this is.
  std::optional<std::size_t> kernel{};
  std::optional<std::size_t> ptx{};
  /// All of them, in order, if the module could be read; else those that were sampled.
  std::vector<Instruction> instructions{};
};

struct Samples {
  std::string device{};
  unsigned period_log2 = 0;
  /// With the dropped ones, and those of the driver's own kernels.
  std::uint64_t total = 0;
  std::uint64_t dropped = 0;
  std::vector<StallReason> reasons{};
  std::vector<Symbol> symbols{};
  std::vector<SourceLocation> locations{};
  std::vector<Frame> frames{};
  /// Of each module, as its cubin embeds it.
  std::vector<std::string> ptx{};
  /// The most stalled first.
  std::vector<SampledFunction> functions{};
  /// What is missing, and why.
  std::vector<std::string> notes{};
};

/// A function, or a source location in it.
struct SampleRow {
  /// None for a function.
  std::optional<std::size_t> frame{};
  /// These two include what was inlined here.
  std::uint64_t samples = 0;
  std::uint64_t stalled = 0;
  /// Without that. A function's are those that have no location.
  std::uint64_t self = 0;
  /// The samples for each reason.
  std::vector<std::uint64_t> counts{};
  /// The most samples first.
  std::vector<SampleRow> children{};
};

struct SampleSummaryOptions {
  /// Whether a function's children are the innermost locations, rather than a tree.
  bool flat = false;
  /// Hides a row that has at most this many times the square root of its parent's samples.
  double noise_floor = 2;
};

struct FunctionSummary {
  std::size_t function = 0;
  SampleRow row{};
};

/// The most stalled first. The parent of a function is all of them together.
GANTRY_API std::vector<FunctionSummary> summarize(const Samples& samples, const SampleSummaryOptions& options = {});

}  // namespace gantry::profiler

namespace gantry::detail {
GANTRY_API profiler::Samples sample(Device device, const std::function<void()>& work,
                                    const profiler::SampleOptions& options, Location where);
}

namespace gantry::profiler {

/// Runs `work` once, and samples where the warps of every kernel on the device are meanwhile, and why. Source locations
/// and PTX need `ModuleOptions::line_info`, which source that is compiled meanwhile gets by itself. It waits for the
/// device before and after. Needs `Feature::pc_sampling`.
template <std::invocable Work>
Samples sample(Device device, Work&& work, const SampleOptions& options = {}, Location where = Location::current()) {
  return detail::sample(device, [&] { work(); }, options, where);
}

}  // namespace gantry::profiler

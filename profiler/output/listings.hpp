#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gantry/profiler/output.hpp>

namespace gantry::profiler {

/// A line of a function's code, with the samples of its instructions.
struct ListedLine {
  /// An offset or a line's number.
  std::string place;
  std::string text;
  std::optional<std::size_t> frame{};
  SampleRow row{};
};

std::vector<ListedLine> list_sass(const Samples& samples, const SampledFunction& function);
/// Empty if the function has no PTX.
std::vector<ListedLine> list_ptx(const Samples& samples, const SampledFunction& function, bool raw);

}  // namespace gantry::profiler

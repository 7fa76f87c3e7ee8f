#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bench {

enum class Unit { seconds, bytes };

/// What some work through Gantry is held against.
struct Goal {
  std::string work;
  std::string baseline{};
  /// The most that Gantry's figure over the baseline's is meant to be.
  std::optional<double> target{};
};

/// Times are medians, for one operation.
struct Result {
  Goal goal;
  double value = 0;
  std::optional<double> baseline{};
  /// A second measurement of the baseline over the first.
  std::optional<double> noise{};
  Unit unit = Unit::seconds;
};

using Results = std::vector<Result>;

inline std::optional<double> target_if(bool applies, double ratio) {
  return applies ? std::optional(ratio) : std::nullopt;
}

}  // namespace bench

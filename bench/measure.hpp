#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gantry/gantry.hpp>

#include "bench/timing.hpp"

namespace bench {

struct Result {
  std::string device;
  std::string work;
  /// Medians, for one operation.
  Seconds time{};
  std::optional<Seconds> baseline_time{};
  std::string baseline{};
  /// The most that `time / baseline_time` is meant to be.
  std::optional<double> target{};
};

/// Times each kind of work through Gantry and, in alternating rounds, through raw CUDA on the same GPU. Throws if
/// either side computes a wrong result.
std::vector<Result> measure(gantry::Device device);

}  // namespace bench

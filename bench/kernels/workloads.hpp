#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "bench/kernels/race.hpp"

namespace bench {

struct Workload {
  std::string_view name;
  std::string_view module;
  /// Gives the time on each device.
  std::vector<Seconds> (*run)(const Race&);
};

std::span<const Workload> workloads();

}  // namespace bench

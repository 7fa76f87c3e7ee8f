#pragma once

#include <vector>

#include "bench/measure.hpp"

namespace bench {

/// What a range, a trace, and a trace that has ended add to enqueueing a launch.
std::vector<Result> measure_tracing(gantry::Device device);

}  // namespace bench

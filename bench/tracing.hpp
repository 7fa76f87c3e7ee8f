#pragma once

#include <vector>

#include "bench/measure.hpp"

namespace bench {

/// A launch in a trace beside one outside, and what it costs the host when the profiler is off.
std::vector<Result> measure_tracing(gantry::Device device);

}  // namespace bench

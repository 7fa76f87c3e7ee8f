#pragma once

#include "bench/measure.hpp"

namespace bench {

/// Times the update of one node of a graph, beside instantiating it again. Each is followed by an upload, so that no
/// work is left to the next launch. The first update of an executable that did not expect one is timed apart.
std::vector<Result> measure_updating(gantry::Device device);

}  // namespace bench

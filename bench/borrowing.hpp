#pragma once

#include "bench/measure.hpp"

namespace bench {

/// A launch through a wrapper that is made for it alone, beside one on a stream of Gantry's. For CUDA and HIP.
Result measure_borrowing(gantry::Device device);

}  // namespace bench

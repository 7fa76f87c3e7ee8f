#pragma once

#include "bench/measure.hpp"

namespace bench {

/// Times a bilinear kernel; on Vulkan, beside the same on CUDA if that drives the GPU too. The device has textures.
Result measure_resampling(gantry::Device device);

}  // namespace bench

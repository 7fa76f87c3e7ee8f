#pragma once

#include <cuda.h>

#include "backends/contract/profiling.hpp"

namespace gantry::cuda {

std::unique_ptr<backend::Collection<backend::CounterRecords>> begin_counting(CUcontext context, CUdevice device,
                                                                             std::span<const std::string> metrics,
                                                                             std::size_t most_launches);

}  // namespace gantry::cuda

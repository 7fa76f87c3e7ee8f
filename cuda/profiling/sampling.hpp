#pragma once

#include <cuda.h>

#include "backends/contract/profiling.hpp"

namespace gantry::cuda {

std::unique_ptr<backend::Collection<backend::SampleRecords>> begin_sampling(CUcontext context, unsigned period_log2);

}  // namespace gantry::cuda

#pragma once

#include <cuda_runtime_api.h>

namespace bench {

/// As `Subject::launch` or `launch_wide`, in the runtime's own syntax.
void launch_with_chevrons(cudaStream_t stream, unsigned* state, unsigned count, bool is_wide);

}  // namespace bench

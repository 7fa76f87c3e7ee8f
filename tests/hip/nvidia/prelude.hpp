// Comes before each source that is built for HIP's NVIDIA platform. That platform's headers expect nvcc and CUDA 11.
#pragma once

#include <cuda.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>

/// CUDA 12 has this with other parameters.
// NOLINTNEXTLINE(readability-identifier-naming)
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t* culprit,
                                       cudaGraphExecUpdateResult* outcome) {
  cudaGraphExecUpdateResultInfo info{};
  const cudaError_t result = cudaGraphExecUpdate(executable, graph, &info);
  *culprit = info.errorNode;
  *outcome = info.result;
  return result;
}

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#define __CUDACC__  // NOLINT
#include <hip/hip_runtime_api.h>
#undef __CUDACC__

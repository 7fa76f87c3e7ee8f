#pragma once

// The headers of this folder are compiled twice: into kernels, and by the host's compiler for the expected results.

#ifdef __CUDACC__
#define PORTABLE __device__ inline
#define OUTLINED __device__ __noinline__ inline
#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#else
#define PORTABLE inline
#define OUTLINED inline
#endif

using Word = unsigned;
using Long = unsigned long long;

/// Depends on the order of its uses, so a result tells which path was taken.
PORTABLE Word mix(Word state, Word added) { return ((state ^ state >> 15U) + added) * 2654435761U; }

#pragma once

// Code that knows nothing of Gantry, built by nvcc with the CUDA runtime. Each returns whether it succeeded.

struct CUmod_st;     // NOLINT(readability-identifier-naming)
struct CUstream_st;  // NOLINT(readability-identifier-naming)

extern "C" {
/// By `<<<>>>`: adds 1 to each.
bool neighbour_increment(CUstream_st* stream, float* values, int count);
/// By Thrust: squares each.
bool neighbour_square(CUstream_st* stream, float* values, int count);
/// By Thrust, which allocates and waits.
bool neighbour_sort(CUstream_st* stream, float* values, int count);
/// By cuBLAS, of square matrices by columns.
bool neighbour_multiply(CUstream_st* stream, const float* left, const float* right, float* product, int side);
/// The runtime's own, with the kernel `increment(float*, int)`.
CUmod_st* neighbour_module();
}

// CUDA's qualifiers as clang's attributes. `__noinline__` and `__restrict__` are clang's own keywords.
#pragma once

#ifndef __CUDACC__
#define __CUDACC__ 1
#endif

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __align__(bytes) __attribute__((aligned(bytes)))
// It only saves a copy of the parameter.
#define __grid_constant__

// Without line information of its own, a function's code counts as the caller's line, which is what a message names.
#define __GANTRY_DEVICE __device__ inline __attribute__((always_inline, nodebug))
#define __GANTRY_HOST_DEVICE __host__ __GANTRY_DEVICE

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

// CUDA's qualifiers as clang's attributes, spelt so that no macro of a kernel file can change them. `__noinline__` and
// `__restrict__` are clang's own keywords.
#pragma once

#ifndef __CUDACC__
#define __CUDACC__ 1
#endif

#define __host__ __attribute__((__host__))
#define __device__ __attribute__((__device__))
#define __global__ __attribute__((__global__))
#define __shared__ __attribute__((__shared__))
#define __constant__ __attribute__((__constant__))
#define __forceinline__ __inline__ __attribute__((__always_inline__))
#define __launch_bounds__(...) __attribute__((__launch_bounds__(__VA_ARGS__)))
#define __align__(bytes) __attribute__((__aligned__(bytes)))
// It only saves a copy of the parameter.
#define __grid_constant__

// Without line information of its own, a function's code counts as the caller's line, which is what a message names.
#define __GANTRY_DEVICE __device__ inline __attribute__((always_inline, nodebug))
#define __GANTRY_HOST_DEVICE __host__ __GANTRY_DEVICE

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

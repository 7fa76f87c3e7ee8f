// What a kernel file has under nvcc with no include, less the C library's functions, whose names a file that was
// written for NVRTC may have put to other uses. Both compilers read this before each kernel file.
//
// The other headers of this folder are read after the file's own macros, so all their private names are reserved ones.
#pragma once

#include <gantry_standard/float_macros.h>
#include <gantry_standard/integer_macros.h>

#define __GANTRY_CONSTEXPR __host__ __device__ constexpr

// C++17 removed it, but older kernels are full of it.
#define register

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#ifdef __CUDACC_RTC__
#define offsetof(type, member) (static_cast<size_t>(__INTADDR__(&static_cast<type*>(nullptr)->member)))
#else
#include <gantry_device/language_support.h>
#include <gantry_device/runtime_declarations.h>
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif

#include <gantry_standard/dependent_launch.h>
#include <gantry_standard/host_runtime.h>

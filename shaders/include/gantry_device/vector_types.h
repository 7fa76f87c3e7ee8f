// `float4` and its kin, with CUDA's sizes and alignments.
#pragma once

#include <gantry_device/qualifiers.h>

#define __GANTRY_VECTORS(name, T)                                                  \
  struct name##1 { T x; };                                                         \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                             \
  struct name##3 { T x, y, z; };                                                   \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };  \
  __GANTRY_HOST_DEVICE name##1 make_##name##1(T x) { return {x}; }                 \
  __GANTRY_HOST_DEVICE name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  __GANTRY_HOST_DEVICE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  __GANTRY_HOST_DEVICE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__GANTRY_VECTORS(char, signed char)
__GANTRY_VECTORS(uchar, unsigned char)
__GANTRY_VECTORS(short, short)
__GANTRY_VECTORS(ushort, unsigned short)
__GANTRY_VECTORS(int, int)
__GANTRY_VECTORS(uint, unsigned)
__GANTRY_VECTORS(long, long)
__GANTRY_VECTORS(ulong, unsigned long)
__GANTRY_VECTORS(longlong, long long)
__GANTRY_VECTORS(ulonglong, unsigned long long)
__GANTRY_VECTORS(float, float)
__GANTRY_VECTORS(double, double)
#undef __GANTRY_VECTORS

namespace __gantry {
template <class Registers>
struct BuiltinVariable;
}

struct dim3 {
  unsigned x, y, z;

  __GANTRY_HOST_DEVICE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __GANTRY_HOST_DEVICE constexpr dim3(uint3 from) : x(from.x), y(from.y), z(from.z) {}
  // A second conversion operator on the variable would make `dim3(blockDim)` ambiguous.
  template <class Registers>
  __GANTRY_DEVICE dim3(const __gantry::BuiltinVariable<Registers>& from) : x(from.x), y(from.y), z(from.z) {}

  __GANTRY_HOST_DEVICE constexpr operator uint3() const { return {x, y, z}; }
};

// `threadIdx`, `blockIdx`, `blockDim`, `gridDim` and `warpSize`.
#pragma once

#include <gantry_device/qualifiers.h>
#include <gantry_device/vector_types.h>

namespace __gantry {

/// An empty object whose members read special registers. Macros would break code that has a `blockDim` of its own.
template <class Registers>
struct BuiltinVariable : Registers {
  __declspec(property(get = read_x)) unsigned x;
  __declspec(property(get = read_y)) unsigned y;
  __declspec(property(get = read_z)) unsigned z;

  __GANTRY_DEVICE operator uint3() const { return {x, y, z}; }
};

}  // namespace __gantry

#define __GANTRY_BUILTIN_VARIABLE(variable, Registers, name)                               \
  namespace __gantry {                                                                     \
  struct Registers {                                                                       \
    static __GANTRY_DEVICE unsigned read_x() { return __nvvm_read_ptx_sreg_##name##_x(); } \
    static __GANTRY_DEVICE unsigned read_y() { return __nvvm_read_ptx_sreg_##name##_y(); } \
    static __GANTRY_DEVICE unsigned read_z() { return __nvvm_read_ptx_sreg_##name##_z(); } \
  };                                                                                       \
  }                                                                                        \
  static constexpr __gantry::BuiltinVariable<__gantry::Registers> variable{};

__GANTRY_BUILTIN_VARIABLE(threadIdx, ThreadIndex, tid)
__GANTRY_BUILTIN_VARIABLE(blockIdx, BlockIndex, ctaid)
__GANTRY_BUILTIN_VARIABLE(blockDim, BlockSize, ntid)
__GANTRY_BUILTIN_VARIABLE(gridDim, GridSize, nctaid)
#undef __GANTRY_BUILTIN_VARIABLE

static constexpr int warpSize = 32;

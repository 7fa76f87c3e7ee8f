// Reinterpretations, and conversions with a stated rounding.
#pragma once

#include <gantry_device/qualifiers.h>

__GANTRY_DEVICE int __float_as_int(float a) { return __builtin_bit_cast(int, a); }
__GANTRY_DEVICE unsigned __float_as_uint(float a) { return __builtin_bit_cast(unsigned, a); }
__GANTRY_DEVICE float __int_as_float(int a) { return __builtin_bit_cast(float, a); }
__GANTRY_DEVICE float __uint_as_float(unsigned a) { return __builtin_bit_cast(float, a); }
__GANTRY_DEVICE long long __double_as_longlong(double a) { return __builtin_bit_cast(long long, a); }
__GANTRY_DEVICE double __longlong_as_double(long long a) { return __builtin_bit_cast(double, a); }
__GANTRY_DEVICE int __double2hiint(double a) { return static_cast<int>(__double_as_longlong(a) >> 32); }
__GANTRY_DEVICE int __double2loint(double a) { return static_cast<int>(__double_as_longlong(a)); }
__GANTRY_DEVICE double __hiloint2double(int high, int low) {
  return __builtin_bit_cast(double, static_cast<unsigned long long>(high) << 32 | static_cast<unsigned>(low));
}

// Assembly, because LLVM turns its own `rz` intrinsics into plain casts, which round to nearest or do not saturate.
#define __GANTRY_ROUNDING(name, To, output, From, input, instruction) \
  __GANTRY_DEVICE To name(From a) {                                   \
    To result;                                                        \
    asm(instruction " %0, %1;" : output(result) : input(a));          \
    return result;                                                    \
  }
// CUDA's "up" and "down" are PTX's "plus" and "minus".
#define __GANTRY_CONVERSION(name, To, output, From, input, rest)       \
  __GANTRY_ROUNDING(name##_rn, To, output, From, input, "cvt.rn" rest) \
  __GANTRY_ROUNDING(name##_rz, To, output, From, input, "cvt.rz" rest) \
  __GANTRY_ROUNDING(name##_ru, To, output, From, input, "cvt.rp" rest) \
  __GANTRY_ROUNDING(name##_rd, To, output, From, input, "cvt.rm" rest)

__GANTRY_CONVERSION(__float2int, int, "=r", float, "f", "i.s32.f32")
__GANTRY_CONVERSION(__float2uint, unsigned, "=r", float, "f", "i.u32.f32")
__GANTRY_CONVERSION(__float2ll, long long, "=l", float, "f", "i.s64.f32")
__GANTRY_CONVERSION(__float2ull, unsigned long long, "=l", float, "f", "i.u64.f32")
__GANTRY_CONVERSION(__double2int, int, "=r", double, "d", "i.s32.f64")
__GANTRY_CONVERSION(__double2uint, unsigned, "=r", double, "d", "i.u32.f64")
__GANTRY_CONVERSION(__double2ll, long long, "=l", double, "d", "i.s64.f64")
__GANTRY_CONVERSION(__double2ull, unsigned long long, "=l", double, "d", "i.u64.f64")
__GANTRY_CONVERSION(__double2float, float, "=f", double, "d", ".f32.f64")
__GANTRY_CONVERSION(__int2float, float, "=f", int, "r", ".f32.s32")
__GANTRY_CONVERSION(__uint2float, float, "=f", unsigned, "r", ".f32.u32")
__GANTRY_CONVERSION(__ll2float, float, "=f", long long, "l", ".f32.s64")
__GANTRY_CONVERSION(__ull2float, float, "=f", unsigned long long, "l", ".f32.u64")
__GANTRY_CONVERSION(__ll2double, double, "=d", long long, "l", ".f64.s64")
__GANTRY_CONVERSION(__ull2double, double, "=d", unsigned long long, "l", ".f64.u64")
#undef __GANTRY_CONVERSION
#undef __GANTRY_ROUNDING

__GANTRY_DEVICE double __int2double_rn(int a) { return a; }
__GANTRY_DEVICE double __uint2double_rn(unsigned a) { return a; }

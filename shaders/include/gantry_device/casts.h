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

// CUDA's "up" and "down" are PTX's "plus" and "minus".
#define __GANTRY_CONVERSION(name, To, From, builtin)                        \
  __GANTRY_DEVICE To name##_rn(From a) { return __nvvm_##builtin##_rn(a); } \
  __GANTRY_DEVICE To name##_rz(From a) { return __nvvm_##builtin##_rz(a); } \
  __GANTRY_DEVICE To name##_ru(From a) { return __nvvm_##builtin##_rp(a); } \
  __GANTRY_DEVICE To name##_rd(From a) { return __nvvm_##builtin##_rm(a); }

__GANTRY_CONVERSION(__float2int, int, float, f2i)
__GANTRY_CONVERSION(__float2uint, unsigned, float, f2ui)
__GANTRY_CONVERSION(__float2ll, long long, float, f2ll)
__GANTRY_CONVERSION(__float2ull, unsigned long long, float, f2ull)
__GANTRY_CONVERSION(__double2int, int, double, d2i)
__GANTRY_CONVERSION(__double2uint, unsigned, double, d2ui)
__GANTRY_CONVERSION(__double2ll, long long, double, d2ll)
__GANTRY_CONVERSION(__double2ull, unsigned long long, double, d2ull)
__GANTRY_CONVERSION(__double2float, float, double, d2f)
__GANTRY_CONVERSION(__int2float, float, int, i2f)
__GANTRY_CONVERSION(__uint2float, float, unsigned, ui2f)
__GANTRY_CONVERSION(__ll2float, float, long long, ll2f)
__GANTRY_CONVERSION(__ull2float, float, unsigned long long, ull2f)
__GANTRY_CONVERSION(__ll2double, double, long long, ll2d)
__GANTRY_CONVERSION(__ull2double, double, unsigned long long, ull2d)
#undef __GANTRY_CONVERSION

__GANTRY_DEVICE double __int2double_rn(int a) { return a; }
__GANTRY_DEVICE double __uint2double_rn(unsigned a) { return a; }

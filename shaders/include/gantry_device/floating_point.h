// The math functions and intrinsics that come down to an instruction or a few.
#pragma once

#include <gantry_device/casts.h>
#include <gantry_device/qualifiers.h>

// As in C++, numbers that are not all `float` are taken as `double`.
#define __GANTRY_PROMOTING(name)                                                        \
  template <class... Numbers>                                                           \
    requires((__is_arithmetic(Numbers) && ...) && !(__is_same(Numbers, double) && ...)) \
  __GANTRY_DEVICE double name(Numbers... numbers) {                                     \
    return name(static_cast<double>(numbers)...);                                       \
  }
// C's two names, and C++'s overloads.
#define __GANTRY_UNARY(name)                                                \
  __GANTRY_DEVICE double name(double a) { return __builtin_##name(a); }     \
  __GANTRY_DEVICE float name##f(float a) { return __builtin_##name##f(a); } \
  __GANTRY_DEVICE float name(float a) { return name##f(a); }                \
  __GANTRY_PROMOTING(name)
#define __GANTRY_BINARY(name)                                                           \
  __GANTRY_DEVICE double name(double a, double b) { return __builtin_##name(a, b); }    \
  __GANTRY_DEVICE float name##f(float a, float b) { return __builtin_##name##f(a, b); } \
  __GANTRY_DEVICE float name(float a, float b) { return name##f(a, b); }                \
  __GANTRY_PROMOTING(name)
#define __GANTRY_EXTREME(name)                                              \
  __GANTRY_DEVICE float name(float a, float b) { return f##name(a, b); }    \
  __GANTRY_DEVICE double name(double a, double b) { return f##name(a, b); } \
  __GANTRY_DEVICE double name(double a, float b) { return f##name(a, b); }  \
  __GANTRY_DEVICE double name(float a, double b) { return f##name(a, b); }

__GANTRY_UNARY(fabs)
__GANTRY_UNARY(floor)
__GANTRY_UNARY(ceil)
__GANTRY_UNARY(trunc)
__GANTRY_UNARY(rint)
__GANTRY_UNARY(nearbyint)
__GANTRY_UNARY(round)
__GANTRY_BINARY(fmin)
__GANTRY_BINARY(fmax)
__GANTRY_BINARY(copysign)
__GANTRY_EXTREME(min)
__GANTRY_EXTREME(max)
#undef __GANTRY_EXTREME
#undef __GANTRY_BINARY
#undef __GANTRY_UNARY

__GANTRY_DEVICE float abs(float a) { return fabs(a); }
__GANTRY_DEVICE double abs(double a) { return fabs(a); }

__GANTRY_DEVICE float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
__GANTRY_DEVICE float fma(float a, float b, float c) { return fmaf(a, b, c); }
__GANTRY_DEVICE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
__GANTRY_PROMOTING(fma)

__GANTRY_DEVICE long lrintf(float a) { return __float2ll_rn(a); }
__GANTRY_DEVICE long long llrintf(float a) { return __float2ll_rn(a); }
__GANTRY_DEVICE long lrint(double a) { return __double2ll_rn(a); }
__GANTRY_DEVICE long long llrint(double a) { return __double2ll_rn(a); }

#define __GANTRY_CLASSIFY(T)                                           \
  __GANTRY_DEVICE bool isnan(T a) { return __builtin_isnan(a); }       \
  __GANTRY_DEVICE bool isinf(T a) { return __builtin_isinf(a); }       \
  __GANTRY_DEVICE bool isfinite(T a) { return __builtin_isfinite(a); } \
  __GANTRY_DEVICE bool signbit(T a) { return __builtin_signbit(a); }
__GANTRY_CLASSIFY(float)
__GANTRY_CLASSIFY(double)
#undef __GANTRY_CLASSIFY

// Rounded to nearest, and never fused with a neighbour. Clang's built-in functions do not promise the second.
#define __GANTRY_ROUNDED(name, T, instruction, kind)                       \
  __GANTRY_DEVICE T name(T a, T b) {                                       \
    T result;                                                              \
    asm(instruction " %0, %1, %2;" : "=" kind(result) : kind(a), kind(b)); \
    return result;                                                         \
  }
__GANTRY_ROUNDED(__fadd_rn, float, "add.rn.f32", "f")
__GANTRY_ROUNDED(__fsub_rn, float, "sub.rn.f32", "f")
__GANTRY_ROUNDED(__fmul_rn, float, "mul.rn.f32", "f")
__GANTRY_ROUNDED(__fdiv_rn, float, "div.rn.f32", "f")
__GANTRY_ROUNDED(__dadd_rn, double, "add.rn.f64", "d")
__GANTRY_ROUNDED(__dsub_rn, double, "sub.rn.f64", "d")
__GANTRY_ROUNDED(__dmul_rn, double, "mul.rn.f64", "d")
__GANTRY_ROUNDED(__ddiv_rn, double, "div.rn.f64", "d")
#undef __GANTRY_ROUNDED

__GANTRY_DEVICE float __fmaf_rn(float a, float b, float c) { return fma(a, b, c); }
__GANTRY_DEVICE double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
__GANTRY_DEVICE float __frcp_rn(float a) { return __nvvm_rcp_rn_f(a); }
__GANTRY_DEVICE double __drcp_rn(double a) { return __nvvm_rcp_rn_d(a); }
__GANTRY_DEVICE float __fsqrt_rn(float a) { return __nvvm_sqrt_rn_f(a); }
__GANTRY_DEVICE double __dsqrt_rn(double a) { return __nvvm_sqrt_rn_d(a); }
__GANTRY_DEVICE float __saturatef(float a) { return __nvvm_saturate_f(a); }

// The hardware's approximations.
__GANTRY_DEVICE float __fdividef(float a, float b) { return __nvvm_div_approx_f(a, b); }
__GANTRY_DEVICE float __log2f(float a) { return __nvvm_lg2_approx_f(a); }
__GANTRY_DEVICE float __sinf(float a) { return __nvvm_sin_approx_f(a); }
__GANTRY_DEVICE float __cosf(float a) { return __nvvm_cos_approx_f(a); }
__GANTRY_DEVICE float rsqrtf(float a) { return __nvvm_rsqrt_approx_f(a); }

#ifdef __GANTRY_FAST_MATH__
__GANTRY_DEVICE float sqrtf(float a) { return __nvvm_sqrt_approx_f(a); }
__GANTRY_DEVICE float fdividef(float a, float b) { return __fdividef(a, b); }
#else
__GANTRY_DEVICE float sqrtf(float a) { return __fsqrt_rn(a); }
__GANTRY_DEVICE float fdividef(float a, float b) { return a / b; }
#endif

__GANTRY_DEVICE float sqrt(float a) { return sqrtf(a); }
__GANTRY_DEVICE double sqrt(double a) { return __dsqrt_rn(a); }
__GANTRY_DEVICE float rsqrt(float a) { return rsqrtf(a); }
__GANTRY_DEVICE double rsqrt(double a) { return 1 / sqrt(a); }
__GANTRY_PROMOTING(sqrt)
__GANTRY_PROMOTING(rsqrt)
#undef __GANTRY_PROMOTING

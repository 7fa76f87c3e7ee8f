// Integer functions and intrinsics.
#pragma once

#include <gantry_device/qualifiers.h>

// With mixed signs, both are taken as unsigned.
#define __GANTRY_ORDER(name, compare, T)                                                             \
  __GANTRY_DEVICE T name(T a, T b) { return a compare b ? a : b; }                                   \
  __GANTRY_DEVICE unsigned T name(unsigned T a, unsigned T b) { return a compare b ? a : b; }        \
  __GANTRY_DEVICE unsigned T name(T a, unsigned T b) { return name(static_cast<unsigned T>(a), b); } \
  __GANTRY_DEVICE unsigned T name(unsigned T a, T b) { return name(a, static_cast<unsigned T>(b)); }
#define __GANTRY_INTEGER_FUNCTIONS(T) \
  __GANTRY_ORDER(min, <, T)           \
  __GANTRY_ORDER(max, >, T)           \
  __GANTRY_DEVICE T abs(T a) { return a < 0 ? -static_cast<unsigned T>(a) : a; }

__GANTRY_INTEGER_FUNCTIONS(int)
__GANTRY_INTEGER_FUNCTIONS(long)
__GANTRY_INTEGER_FUNCTIONS(long long)
#undef __GANTRY_INTEGER_FUNCTIONS
#undef __GANTRY_ORDER

__GANTRY_DEVICE unsigned umin(unsigned a, unsigned b) { return min(a, b); }
__GANTRY_DEVICE unsigned umax(unsigned a, unsigned b) { return max(a, b); }
__GANTRY_DEVICE long long llmin(long long a, long long b) { return min(a, b); }
__GANTRY_DEVICE long long llmax(long long a, long long b) { return max(a, b); }
__GANTRY_DEVICE unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
__GANTRY_DEVICE unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }
__GANTRY_DEVICE long labs(long a) { return abs(a); }
__GANTRY_DEVICE long long llabs(long long a) { return abs(a); }

__GANTRY_DEVICE int __popc(unsigned a) { return __builtin_popcount(a); }
__GANTRY_DEVICE int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
__GANTRY_DEVICE int __clz(int a) { return a == 0 ? 32 : __builtin_clz(a); }
__GANTRY_DEVICE int __clzll(long long a) { return a == 0 ? 64 : __builtin_clzll(a); }
__GANTRY_DEVICE int __ffs(int a) { return __builtin_ffs(a); }
__GANTRY_DEVICE int __ffsll(long long a) { return __builtin_ffsll(a); }
__GANTRY_DEVICE unsigned __brev(unsigned a) { return __builtin_bitreverse32(a); }
__GANTRY_DEVICE unsigned long long __brevll(unsigned long long a) { return __builtin_bitreverse64(a); }

__GANTRY_DEVICE int __mulhi(int a, int b) { return __nvvm_mulhi_i(a, b); }
__GANTRY_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return __nvvm_mulhi_ui(a, b); }
__GANTRY_DEVICE long long __mul64hi(long long a, long long b) { return __nvvm_mulhi_ll(a, b); }
__GANTRY_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return __nvvm_mulhi_ull(a, b);
}
__GANTRY_DEVICE int __mul24(int a, int b) { return __nvvm_mul24_i(a, b); }
__GANTRY_DEVICE unsigned __umul24(unsigned a, unsigned b) { return __nvvm_mul24_ui(a, b); }

__GANTRY_DEVICE unsigned __sad(int a, int b, unsigned sum) { return __nvvm_sad_i(a, b, sum); }
__GANTRY_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return __nvvm_sad_ui(a, b, sum); }

// Averages that cannot overflow. Those with an `r` round up.
__GANTRY_DEVICE int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__GANTRY_DEVICE int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__GANTRY_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__GANTRY_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

// The fourth bit of each selector would ask `prmt` for the byte's sign.
__GANTRY_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  return __nvvm_prmt(low, high, selectors & 0x7777);
}

#define __GANTRY_FUNNEL_SHIFT(name, instruction)                                              \
  __GANTRY_DEVICE unsigned name(unsigned low, unsigned high, unsigned shift) {                \
    unsigned result;                                                                          \
    asm(instruction ".b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(shift)); \
    return result;                                                                            \
  }
__GANTRY_FUNNEL_SHIFT(__funnelshift_l, "shf.l.wrap")
__GANTRY_FUNNEL_SHIFT(__funnelshift_lc, "shf.l.clamp")
__GANTRY_FUNNEL_SHIFT(__funnelshift_r, "shf.r.wrap")
__GANTRY_FUNNEL_SHIFT(__funnelshift_rc, "shf.r.clamp")
#undef __GANTRY_FUNNEL_SHIFT

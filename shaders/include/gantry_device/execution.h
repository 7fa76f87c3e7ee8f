// Barriers, fences, sleeping and trapping. `__syncthreads` is built into clang.
#pragma once

#include <gantry_device/qualifiers.h>

__GANTRY_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
__GANTRY_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
__GANTRY_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }

__GANTRY_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__GANTRY_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__GANTRY_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

__GANTRY_DEVICE void __nanosleep(unsigned nanoseconds) { asm volatile("nanosleep.u32 %0;" : : "r"(nanoseconds)); }

[[noreturn]] __GANTRY_DEVICE void __trap() { __builtin_trap(); }

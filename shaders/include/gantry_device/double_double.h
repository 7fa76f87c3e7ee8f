// Numbers of about 77 bits, each as the sum of two doubles. Vulkan may or may not fuse a product with a sum, so nothing
// here depends on that: a product that must be exact has factors of 26 bits.
#pragma once

#include <gantry_device/qualifiers.h>

namespace __gantry {

struct DoubleDouble {
  double high;
  double low;
};

__GANTRY_DEVICE double leading_26_bits(double a) {
  return __builtin_bit_cast(double, __builtin_bit_cast(unsigned long long, a) >> 27 << 27);
}

__GANTRY_DEVICE DoubleDouble exact_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

/// The same in half the steps, where `large` is 0 or no smaller in magnitude than `small`.
__GANTRY_DEVICE DoubleDouble ordered_sum(double large, double small) {
  const double sum = large + small;
  return {sum, (large - sum) + small};
}

__GANTRY_DEVICE DoubleDouble add(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble sum = exact_sum(a.high, b.high);
  return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

__GANTRY_DEVICE DoubleDouble multiply(DoubleDouble a, DoubleDouble b) {
  const double a_head = leading_26_bits(a.high);
  const double b_head = leading_26_bits(b.high);
  return ordered_sum(a_head * b_head, a_head * ((b.high - b_head) + b.low) + ((a.high - a_head) + a.low) * b.high);
}

}  // namespace __gantry

// Double `exp`, `log`, `pow`, `sin` and `cos`, of which Vulkan has none. Each reduces its argument with extra precision
// and then sums a Taylor series. There are no loops, so they also run where `Feature::kernel_loops` is off.
#pragma once

#include <gantry_device/double_double.h>
#include <gantry_device/math_constants.h>
#include <gantry_device/qualifiers.h>

namespace __gantry {

constexpr double infinity = __builtin_inf();
constexpr double not_a_number = __builtin_nan("");
constexpr unsigned long long implicit_bit = 1ULL << 52;

__GANTRY_DEVICE unsigned long long bits_of(double a) { return __builtin_bit_cast(unsigned long long, a); }

/// For -1022 to 1023.
__GANTRY_DEVICE double power_of_two(int exponent) {
  return __builtin_bit_cast(double, static_cast<unsigned long long>(exponent + 1023) << 52);
}

template <int n>
constexpr double factorial = n * factorial<n - 1>;
template <>
inline constexpr double factorial<0> = 1;

/// 1/first! + x/(first + step)! + x^2/(first + 2 step)! + ..., as far as `last`.
template <int first, int last, int step>
__GANTRY_DEVICE double factorial_series(double x) {
  constexpr double term = 1 / factorial<first>;
  if constexpr (first == last) {
    return term;
  } else {
    return term + x * factorial_series<first + step, last, step>(x);
  }
}

/// 2/first + x 2/(first + 2) + x^2 2/(first + 4) + ..., as far as `last`.
template <int first, int last>
__GANTRY_DEVICE double odd_series(double x) {
  if constexpr (first == last) {
    return 2.0 / first;
  } else {
    return 2.0 / first + x * odd_series<first + 2, last>(x);
  }
}

__GANTRY_DEVICE double exponential(DoubleDouble x) {
  if (!(x.high < 710)) return x.high + infinity;
  if (x.high < -746) return 0;
  const double twos = __builtin_rint(x.high * log2_of_e);
  const DoubleDouble rest = exact_sum(x.high - twos * ln2_first, x.low - twos * ln2_rest);
  const double r = rest.high;
  const DoubleDouble linear = ordered_sum(1, r);
  const double higher = r * r * factorial_series<2, 13, 1>(r) + rest.low * linear.high;
  // Two factors, since the one would not fit at either end of the range.
  const int exponent = static_cast<int>(twos);
  return (linear.high + (linear.low + higher)) * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
}

/// A positive, finite number as 2^twos (1 + s) / (1 - s), with |s| < 0.172. Its logarithm is twos ln 2 + 2 atanh s.
struct LogarithmParts {
  double twos;
  DoubleDouble s;
};

__GANTRY_DEVICE LogarithmParts logarithm_parts(double x) {
  // Integer steps, which read a subnormal number even on a device that flushes them.
  unsigned long long bits = bits_of(x);
  int twos = 0;
  if (bits < implicit_bit) {
    bits = bits_of(static_cast<double>(static_cast<long long>(bits)));
    twos = -1074;
  }
  const long long exponent = static_cast<long long>(bits - bits_of(0.70710678)) >> 52;
  const double m = __builtin_bit_cast(double, bits - (static_cast<unsigned long long>(exponent) << 52));

  // (m - 1) / (m + 1): a short quotient, and then the quotient of what that leaves.
  const double inverse = 1 / (m + 1);
  const double quotient = leading_26_bits((m - 1) * inverse);
  const double divisor = leading_26_bits(m + 1);
  const double remainder = ((m - 1) - quotient * divisor) - quotient * (m - (divisor - 1));
  return {static_cast<double>(twos + static_cast<int>(exponent)), ordered_sum(quotient, remainder * inverse)};
}

/// Good to about 64 bits, since `pow` turns its absolute error, times the exponent, into a relative one.
__GANTRY_DEVICE DoubleDouble long_logarithm(double x) {
  const auto [twos, s] = logarithm_parts(x);
  const DoubleDouble square = multiply(s, s);
  const DoubleDouble from_square = multiply(square, {odd_series<5, 27>(square.high), 0});
  const DoubleDouble from_cube = multiply(multiply(square, s), add({two_thirds_high, two_thirds_low}, from_square));
  return add(ordered_sum(twos * ln2_first, twos * ln2_rest), add({2 * s.high, 2 * s.low}, from_cube));
}

/// An angle as a number of quarter turns and a rest of at most about pi/4.
struct Angle {
  int quarters;
  DoubleDouble rest;
};

/// Payne and Hanek's method: only the bits of 2/pi that decide the product modulo 4 are multiplied.
__GANTRY_DEVICE Angle reduce_large_angle(double x) {
  using Word = unsigned long long;
  const Word significand = bits_of(x) % implicit_bit + implicit_bit;
  const int first_bit = static_cast<int>(bits_of(x) >> 52) - 1013;
  const Word* const table = two_over_pi_bits + (first_bit >> 6);
  const int shift = first_bit & 63;
  using Wide = unsigned __int128;
  const Word top = table[0] << shift | table[1] >> 1 >> (63 - shift);
  const Word middle = table[1] << shift | table[2] >> 1 >> (63 - shift);
  const Word bottom = table[2] << shift | table[3] >> 1 >> (63 - shift);

  // Two bits of quarter turns, then 126 of their fraction. Read as signed, the fraction counts from the nearest
  // quarter.
  const Wide product = (Wide{top} << 64 | middle) * significand + (Wide{bottom} * significand >> 64);
  const Word high = static_cast<Word>(product >> 64);
  const Word low = static_cast<Word>(product);
  const double first = static_cast<double>(static_cast<long long>(high << 2) >> 22) * 0x1p-42;
  const double second = static_cast<double>((high & 0xFFFFF) << 22 | low >> 42) * 0x1p-84;
  const double third = static_cast<double>(low << 22 >> 22) * 0x1p-126;
  const DoubleDouble fraction = add(exact_sum(first, second), {third, 0});
  return {static_cast<int>((high + (1ULL << 61)) >> 62), multiply(fraction, {half_pi_high, half_pi_low})};
}

/// For a finite angle that is not negative.
__GANTRY_DEVICE Angle reduce_angle(double x) {
  if (x >= 0x1p20) return reduce_large_angle(x);
  const double quarters = __builtin_rint(x * two_over_pi);
  const DoubleDouble near = exact_sum(x - quarters * half_pi_first, -quarters * half_pi_second);
  return {static_cast<int>(quarters), add(near, {-quarters * half_pi_third, -quarters * half_pi_rest})};
}

/// The sine of |x| and so many quarter turns.
__GANTRY_DEVICE double shifted_sine(double x, int quarters) {
  if (!(__builtin_fabs(x) < infinity)) return not_a_number;
  const Angle angle = reduce_angle(__builtin_fabs(x));
  quarters += angle.quarters;
  const auto [r, low] = angle.rest;
  const double square = r * r;
  const DoubleDouble rough_cosine = ordered_sum(1, -0.5 * square);
  double result;
  if (quarters & 1) {
    result = rough_cosine.high + (rough_cosine.low + (square * square * factorial_series<4, 18, 2>(-square) - r * low));
  } else {
    result = r + (low * rough_cosine.high - r * square * factorial_series<3, 17, 2>(-square));
  }
  return quarters & 2 ? -result : result;
}

}  // namespace __gantry

__GANTRY_DEVICE double exp(double x) { return __gantry::exponential({x, 0}); }

__GANTRY_DEVICE double log(double x) {
  using namespace __gantry;
  if (bits_of(x) << 1 == 0) return -infinity;
  if (bits_of(x) >= bits_of(infinity)) return x == infinity ? x : not_a_number;
  const auto [twos, s] = logarithm_parts(x);
  const double square = s.high * s.high;
  const DoubleDouble linear = ordered_sum(twos * ln2_first, 2 * s.high);
  return linear.high + (linear.low + (s.high * square * odd_series<3, 21>(square) + (2 * s.low + twos * ln2_rest)));
}

__GANTRY_DEVICE double pow(double x, double y) {
  using namespace __gantry;
  if (bits_of(y) << 1 == 0 || x == 1) return 1;
  if (x != x || y != y) return x + y;
  const double base = __builtin_fabs(x);
  const bool negative = __builtin_signbit(x);
  const bool whole = __builtin_rint(y) == y;
  double result;
  if (bits_of(base) == 0 || base == infinity) {
    result = (base == infinity) != __builtin_signbit(y) ? infinity : 0;
  } else if (negative && !whole) {
    return not_a_number;
  } else {
    // Past 2^64, only a base of 1 stays in range. The limit keeps the product finite.
    const double limited = __builtin_fabs(y) < 0x1p64 ? y : __builtin_copysign(0x1p64, y);
    result = exponential(multiply(long_logarithm(base), {limited, 0}));
  }
  return negative && whole && __builtin_rint(0.5 * y) != 0.5 * y ? -result : result;
}

__GANTRY_DEVICE double sin(double x) {
  if (__builtin_fabs(x) < 0x1p-27) return x;
  const double of_magnitude = __gantry::shifted_sine(x, 0);
  return x < 0 ? -of_magnitude : of_magnitude;
}

__GANTRY_DEVICE double cos(double x) { return __gantry::shifted_sine(x, 1); }

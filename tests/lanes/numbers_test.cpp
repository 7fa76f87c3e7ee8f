// What the device headers compute in C++ on AMD's GPUs, where NVIDIA's have an instruction, against the CPU.
#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>
#include <random>
#include <sstream>

#include "tests/support/catch.hpp"

// clang's own functions, which the headers name but no test calls.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, misc-use-internal-linkage)
float __builtin_amdgcn_sinf(float), __builtin_amdgcn_cosf(float), __builtin_amdgcn_sqrtf(float);
float __builtin_amdgcn_rsqf(float), __builtin_amdgcn_rcpf(float);
unsigned __builtin_amdgcn_perm(unsigned, unsigned, unsigned);
#ifndef __clang__
unsigned __builtin_bitreverse32(unsigned);
unsigned long long __builtin_bitreverse64(unsigned long long);
template <class T>
T __builtin_elementwise_fma(T, T, T);
#endif
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, misc-use-internal-linkage)

#include <gantry_device/casts.h>
#include <gantry_device/packed_integers.h>
#include <gantry_machine/amd/half_operations.h>

namespace {

namespace machine = __gantry::machine;
using Long = unsigned long long;
using machine::Rounding;

constexpr int tries = 100000;
/// In the order of `Rounding`.
constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
constexpr std::array roundings{Rounding::rn, Rounding::rz, Rounding::ru, Rounding::rd};

/// Runs of ones and of zeros, which make ties, carries and extremes.
Long patterned(std::mt19937_64& random) {
  Long bits = random() % 4 == 0 ? random() : 0;
  for (Long runs = random() % 5; runs != 0; --runs) bits ^= ~0ULL >> random() % 64;
  return bits;
}

template <class T>
T number(std::mt19937_64& random) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(patterned(random));
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(static_cast<unsigned>(patterned(random) >> 32));
  } else {
    return std::bit_cast<T>(patterned(random));
  }
}

/// `volatile` keeps the operation between the two changes.
template <class Operation, class T, class... Others>
auto in_mode(Rounding rounding, const Operation& operation, T first, Others... others) {
  std::fesetround(modes.at(static_cast<std::size_t>(rounding)));
  const volatile T held = first;
  const volatile auto result = operation(T{held}, others...);
  std::fesetround(FE_TONEAREST);
  return result;
}

template <class... Operands>
void expect(const char* what, long double result, long double expected, Rounding rounding, Operands... operands) {
  const bool same = result == expected && std::signbit(result) == std::signbit(expected);
  if (same || (std::isnan(result) && std::isnan(expected))) return;
  std::ostringstream text;
  text << std::hexfloat << what << " in rounding " << static_cast<int>(rounding) << " of";
  ((text << ' ' << operands), ...);
  text << " is " << result << ", not " << expected;
  FAIL(text.str());
}

template <class T>
void check_arithmetic() {
  std::mt19937_64 random(1);
  for (int i = 0; i < tries; ++i) {
    const T a = number<T>(random);
    const T b = number<T>(random);
    const T c = i % 3 == 0 ? -a * b : number<T>(random);
    for (const Rounding to : roundings) {
      const auto fused = [](T x, T y, T z) { return std::fma(x, y, z); };
      expect("sum", machine::rounded_sum(a, b, to), in_mode(to, std::plus(), a, b), to, a, b);
      expect("product", machine::rounded_product(a, b, to), in_mode(to, std::multiplies(), a, b), to, a, b);
      expect("quotient", machine::rounded_quotient(a, b, to), in_mode(to, std::divides(), a, b), to, a, b);
      expect("root", machine::rounded_root(a, to), in_mode(to, [](T x) { return std::sqrt(x); }, a), to, a);
      expect("fma", machine::rounded_fused(a, b, c, to), in_mode(to, fused, a, b, c), to, a, b, c);
    }
  }
}

template <class To, class From>
void check_conversion(std::array<To (*)(From), 4> functions) {
  using Limits = std::numeric_limits<To>;
  std::mt19937_64 random(1);
  for (int i = 0; i < tries; ++i) {
    const From a = number<From>(random);
    const auto wide = static_cast<long double>(a);
    for (const Rounding to : roundings) {
      long double expected = 0;
      if constexpr (std::is_floating_point_v<To>) {
        expected = in_mode(to, [](long double x) { return static_cast<To>(x); }, wide);
      } else if (!std::isnan(a)) {
        const long double whole = in_mode(to, [](long double x) { return std::nearbyint(x); }, wide);
        expected = static_cast<To>(std::clamp<long double>(whole, Limits::min(), Limits::max()));
      } else if (sizeof(To) == 8 || sizeof(From) == 8) {
        expected = static_cast<To>(1ULL << (8 * sizeof(To) - 1));
      }
      expect("conversion", functions.at(static_cast<std::size_t>(to))(a), expected, to, a);
    }
  }
}

template <int fraction_bits>
struct Halves {
  using Operations = __gantry::halves::Operations<fraction_bits>;
  using One = unsigned short;

  static constexpr int bias = (1 << (14 - fraction_bits)) - 1;

  static long double rounded(long double x, Rounding to = Rounding::rn) {
    if (x == 0 || !std::isfinite(x)) return x;
    const int unit = std::max(std::ilogb(x), 1 - bias) - fraction_bits;
    const long double whole = in_mode(to, [](long double y) { return std::nearbyint(y); }, std::ldexp(x, -unit));
    const long double greatest = std::ldexp(2 - std::ldexp(1.0L, -fraction_bits), bias);
    if (std::abs(std::ldexp(whole, unit)) <= greatest) return std::ldexp(whole, unit);
    const bool overflows = to == Rounding::rn || to == (x > 0 ? Rounding::ru : Rounding::rd);
    return std::copysign(overflows ? HUGE_VALL : greatest, x);
  }

  /// An inexact result is made odd, so that rounding it again is like rounding once.
  static double fused_to_odd(double a, double b, double c) {
    const auto fused = [](double x, double y, double z) { return std::fma(x, y, z); };
    const double cut = in_mode(Rounding::rz, fused, a, b, c);
    const bool exact = in_mode(Rounding::ru, fused, a, b, c) == in_mode(Rounding::rd, fused, a, b, c);
    return exact ? cut : std::bit_cast<double>(std::bit_cast<Long>(cut) | 1);
  }

  template <class From>
  static void check_narrowing(From a) {
    using Mode = __gantry::halves::Rounding;
    const std::array results{Operations::template narrow<Mode::rn>(a), Operations::template narrow<Mode::rz>(a),
                             Operations::template narrow<Mode::ru>(a), Operations::template narrow<Mode::rd>(a)};
    for (const Rounding to : roundings) {
      expect("narrowing", Operations::widen(results.at(static_cast<std::size_t>(to))), rounded(a, to), to, a);
    }
  }

  static void check() {
    std::mt19937_64 random(1);
    const auto operand = [&] { return static_cast<One>(random() % 2 == 0 ? random() : patterned(random) >> 48); };
    for (int i = 0; i < tries; ++i) {
      check_narrowing(number<float>(random));
      check_narrowing(number<double>(random));
      check_narrowing(number<short>(random));
      check_narrowing(number<int>(random));
      check_narrowing(number<Long>(random));

      const One a = operand();
      const One b = operand();
      const One c = operand();
      const double x = Operations::widen(a);
      const double y = Operations::widen(b);
      const double z = Operations::widen(c);
      const auto gives = [&](const char* what, One result, double exact) {
        expect(what, Operations::widen(result), rounded(exact), Rounding::rn, x, y, z);
      };
      gives("sum", Operations::add(a, b), x + y);
      gives("difference", Operations::sub_rn(a, b), x - y);
      gives("product", Operations::mul(a, b), x * y);
      gives("saturated product", Operations::mul_sat(a, b), x * y > 0 ? std::min(x * y, 1.0) : 0);
      gives("quotient", Operations::quotient(a, b), x / y);
      gives("upper product", static_cast<One>(Operations::mul(a * 0x10000U + c, b * 0x10000U + c) >> 16), x * y);
      // That of halves is an instruction.
      if constexpr (fraction_bits == 7) gives("fma", Operations::fma(a, b, c), fused_to_odd(x, y, z));
    }
  }
};

using Packed = unsigned (*)(unsigned, unsigned);

template <class Lane, class Formula>
void check_packed(Packed function, const Formula& formula) {
  using Lanes = std::array<Lane, 4 / sizeof(Lane)>;
  std::mt19937_64 random(1);
  for (int i = 0; i < tries / 10; ++i) {
    const auto a = number<unsigned>(random);
    const auto b = number<unsigned>(random);
    Lanes lanes{};
    std::ranges::transform(std::bit_cast<Lanes>(a), std::bit_cast<Lanes>(b), lanes.begin(),
                           [&](int x, int y) { return static_cast<Lane>(formula(x, y)); });
    expect("packed", function(a, b), std::bit_cast<unsigned>(lanes), Rounding::rn, a, b);
  }
}

template <class Lane>
void check_packed(Packed sum, Packed difference, Packed average, Packed distance, Packed least, Packed is_less) {
  using Limits = std::numeric_limits<Lane>;
  check_packed<Lane>(sum, [](int x, int y) { return std::clamp<int>(x + y, Limits::min(), Limits::max()); });
  check_packed<Lane>(difference, [](int x, int y) { return std::clamp<int>(x - y, Limits::min(), Limits::max()); });
  check_packed<Lane>(average, [](int x, int y) { return std::lround((x + y) / 2.0); });
  check_packed<Lane>(distance, [](int x, int y) { return std::abs(x - y); });
  check_packed<Lane>(least, [](int x, int y) { return std::min(x, y); });
  check_packed<Lane>(is_less, [](int x, int y) { return x < y ? -1 : 0; });
}

}  // namespace

TEST_CASE("arithmetic for AMD rounds as the CPU does in each mode") {
  check_arithmetic<float>();
  check_arithmetic<double>();
}

#define CONVERSION(name) check_conversion(std::array{name##_rn, name##_rz, name##_ru, name##_rd})

TEST_CASE("conversions for AMD round in each mode and saturate") {
  CONVERSION(__float2int), CONVERSION(__float2uint), CONVERSION(__float2ll), CONVERSION(__float2ull);
  CONVERSION(__double2int), CONVERSION(__double2uint), CONVERSION(__double2ll), CONVERSION(__double2ull);
  CONVERSION(__int2float), CONVERSION(__uint2float), CONVERSION(__ll2float), CONVERSION(__ull2float);
  CONVERSION(__double2float), CONVERSION(__ll2double), CONVERSION(__ull2double);
}

TEST_CASE("halves and bfloat16s for AMD round once") {
  Halves<10>::check();
  Halves<7>::check();
}

TEST_CASE("the SIMD intrinsics for AMD keep their lanes apart") {
  check_packed<signed char>(__vaddss4, __vsubss4, __vavgs4, __vabsdiffs4, __vmins4, __vcmplts4);
  check_packed<unsigned char>(__vaddus4, __vsubus4, __vavgu4, __vabsdiffu4, __vminu4, __vcmpltu4);
  check_packed<short>(__vaddss2, __vsubss2, __vavgs2, __vabsdiffs2, __vmins2, __vcmplts2);
  check_packed<unsigned short>(__vaddus2, __vsubus2, __vavgu2, __vabsdiffu2, __vminu2, __vcmpltu2);
  CHECK(__vsads4(0x807F0001, 0x7F80FF05) == 255 + 255 + 1 + 4);
}

TEST_CASE("the integer intrinsics for AMD give CUDA's results at the edges") {
  CHECK(__dp4a(static_cast<int>(0x80FF0203), 0x7F020304, 5) == -128 * 127 - 2 + 6 + 12 + 5);
  CHECK(__dp2a_lo(0xFFFF0002U, 0x0102FF04U, 1U) == 65535 * 255 + 8 + 1);
  CHECK(__dp2a_hi(static_cast<int>(0xFFFF0002), static_cast<int>(0x8002FF04), 1) == 128 + 4 + 1);
  CHECK(__mul24(0x01FFFFFF, 0x7F000003) == -3);
  CHECK(__mul64hi(-1, 1) == -1);
  CHECK(__sad(std::numeric_limits<int>::min(), std::numeric_limits<int>::max(), 3) == 2);
  CHECK(__funnelshift_l(0x80000000, 1, 33) == 3);
  CHECK(__funnelshift_lc(7, 1, 33) == 7);
  CHECK(__funnelshift_r(2, 1, 33) == 0x80000001);
  CHECK(__funnelshift_rc(7, 1, 33) == 1);
  CHECK(__fns(0b101100, 3, 2) == 5);
  CHECK(__fns(0b101100, 4, -2) == 2);
  CHECK(__fns(0b101100, 4, 3) == ~0U);
}

#include "tests/language/kernels/arithmetic.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "tests/language/language.hpp"

using namespace test;

namespace {

__extension__ using Wide = unsigned __int128;
__extension__ using SignedWide = __int128;

constexpr std::size_t count = 2048;
constexpr gantry::LaunchConfig each{.grid = count / 64, .block = 64};

/// Every pair of the edge values, and then random ones.
template <class T>
struct Pairs {
  Pairs(const std::vector<T>& edges, const auto& from_random) {
    for (const T first : edges) {
      for (const T second : edges) {
        a.push_back(first);
        b.push_back(second);
      }
    }
    for (const Long random : long_noise(2 * (count - a.size())))
      (a.size() == b.size() ? a : b).push_back(from_random(random));
  }

  template <class Out>
  std::vector<Out> rows(const auto& append_row) const {
    std::vector<Out> out;
    for (std::size_t i = 0; i < count; ++i) append_row(out, a[i], b[i]);
    return out;
  }

  std::vector<T> a, b;
};

Pairs<Long> integers() {
  Longs edges;
  for (const unsigned bit : {0U, 5U, 7U, 15U, 24U, 31U, 32U, 53U, 63U})
    append(edges, 1ULL << bit, (1ULL << bit) - 1, ~(1ULL << bit) + 1);
  return {edges, [](Long random) { return random % 3 == 0 ? random >> random % 61 : random; }};
}

/// None is so small that a result is subnormal, which a Vulkan device may flush.
template <class T>
Pairs<T> reals(int most_exponent = 30) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> edges{Limits::quiet_NaN()};
  for (const double edge :
       {0.0, 0.5, 1.0, 1.5, 2.5, 0.5 - 0x1p-25, 0x1p23 + 1, 0x1p31, 0x1p32, 0x1p52 + 1, 0x1p63, 0x1p64, HUGE_VAL})
    append(edges, edge, -edge);
  return {edges, [&](Long random) {
            const int exponent = static_cast<int>(random % 1021) % (2 * most_exponent) - most_exponent;
            return std::ldexp(static_cast<T>(static_cast<long long>(random)), exponent - 63);
          }};
}

template <class T>
T reversed(T value) {
  T result = 0;
  for (std::size_t i = 0; i < 8 * sizeof(T); ++i) result = result << 1U | (value >> i & 1U);
  return result;
}

Word permuted(Long bytes, Word selectors) {
  Word result = 0;
  for (Word i = 0; i < 4; ++i) result |= static_cast<Word>(bytes >> 8 * (selectors >> 4 * i & 7U) & 0xFFU) << 8 * i;
  return result;
}

/// In units of the last place of `T`. Infinite if a zero, an infinity or a NaN is not matched exactly.
template <class T>
long double error_of(T got, long double exact) {
  const auto rounded = static_cast<T>(exact);
  if (std::isnan(got) || std::isnan(exact)) return std::isnan(got) && std::isnan(exact) ? 0 : HUGE_VALL;
  if (std::signbit(got) != std::signbit(exact)) return HUGE_VALL;
  if (std::isinf(rounded) || exact == 0) return got == rounded ? 0 : HUGE_VALL;
  // A Vulkan device may flush it.
  if (!std::isnormal(rounded) && got == 0) return 0;
  const int exponent = std::max(std::ilogb(exact), std::numeric_limits<T>::min_exponent - 1);
  return std::ldexp(std::abs(got - exact), std::numeric_limits<T>::digits - 1 - exponent);
}

template <class T>
void check_exact(const Language& test) {
  const Pairs<T> in = reals<T>();
  const auto expected = in.template rows<T>([](auto& out, T a, T b) {
    // C leaves the order of the two zeros open.
    const bool a_first = std::signbit(a);
    append(out, a + b, a - b, a * b, -a, std::abs(a), a == b ? (a_first ? a : b) : std::fmin(a, b),
           a == b ? (a_first ? b : a) : std::fmax(a, b), std::copysign(a, b), std::floor(a), std::ceil(a),
           std::trunc(a), std::rint(a), std::round(a), a < b, a <= b, a == b, a != b, !(a > b), !(a >= b),
           std::isnan(a), std::isinf(a), std::isfinite(a), std::signbit(b));
  });
  test.expect(expected, "exact", each, in.a, in.b);
}

template <class T>
void check_quotients(const Language& test) {
  const Pairs<T> in = reals<T>();
  test.expect(in.template rows<T>([](auto& out, T a, T b) { append(out, a / b, 1 / b, std::sqrt(a)); }), "quotients",
              each, in.a, in.b);
}

template <class T>
void check_fused(const Language& test) {
  const Pairs<T> in = reals<T>(15);
  const auto expected = in.template rows<T>([](auto& out, T a, T b) {
    const volatile T product = a * b;
    append(out, product - product, std::fma(a, b, -product));  // NOLINT(misc-redundant-expression): it may be NaN.
  });
  test.expect(expected, "fused", each, in.a, in.b);
}

/// To nearest, towards zero, up and down, each saturated.
template <class Integer>
void append_as_integer(Longs& out, long double value, Integer for_nan) {
  using Limits = std::numeric_limits<Integer>;
  for (const long double whole : {std::rint(value), std::trunc(value), std::ceil(value), std::floor(value)})
    append(out, std::isnan(value) ? for_nan
                                  : static_cast<Integer>(std::clamp<long double>(whole, Limits::min(), Limits::max())));
}

template <class T>
void check_to_integers(const Language& test) {
  const Pairs<T> in = reals<T>(70);
  const auto expected = in.template rows<Long>([](auto& out, T a, T) {
    // In PTX, NaN becomes 0 if both types have 32 bits, and otherwise has only its highest bit set.
    constexpr Word narrow_nan = sizeof(T) == 4 ? 0 : 1U << 31U;
    append_as_integer(out, a, static_cast<int>(narrow_nan));
    append_as_integer(out, a, narrow_nan);
    append_as_integer(out, a, std::numeric_limits<long long>::min());
    append_as_integer(out, a, 1ULL << 63U);
  });
  test.expect(expected, "to_integers", each, in.a);
}

/// To nearest, towards zero, up and down.
template <class T>
void append_as_real(std::vector<double>& out, auto value) {
  const auto exact = static_cast<long double>(value);
  const auto nearest = static_cast<T>(value);
  const T up = nearest < exact ? std::nextafter(nearest, std::numeric_limits<T>::infinity()) : nearest;
  const T down = nearest > exact ? std::nextafter(nearest, -std::numeric_limits<T>::infinity()) : nearest;
  append(out, nearest, exact < 0 ? up : down, up, down);
}

}  // namespace

LANGUAGE_TEST("arithmetic", "integer operators of every width and sign give the CPU's results") {
  const Pairs<Long> in = integers();
  const Longs expected = in.rows<Long>([](auto& out, Long a, Long b) {
    std::array<Long, std::size_t{operator_count} * integer_type_count> row{};
    apply_operators_of_each_type(row.data(), a, b);
    out.insert(out.end(), row.begin(), row.end());
  });
  expect(expected, "operators", each, in.a, in.b);
}

LANGUAGE_TEST("arithmetic", "bits are counted, reversed, permuted and rotated") {
  const Pairs<Long> in = integers();
  const Longs expected = in.rows<Long>([](auto& out, Long a, Long b) {
    const auto x = static_cast<Word>(a);
    const auto y = static_cast<Word>(b);
    const auto z = static_cast<Word>(b >> 32U);
    const Long both = Long{y} << 32U | x;
    const Word clamped = std::min(z % 64, 32U);
    append(out, std::popcount(x), std::popcount(a), std::countl_zero(x), std::countl_zero(a),
           (std::countr_zero(x) + 1) % 33, (std::countr_zero(a) + 1) % 65, reversed(x), reversed(a), permuted(both, z),
           both << z % 32 >> 32U, both << clamped >> 32U, static_cast<Word>(both >> z % 32),
           static_cast<Word>(both >> clamped), std::rotl(x, static_cast<int>(y % 32)),
           std::rotl(a, static_cast<int>(y % 64)));
  });
  expect(expected, "bit_intrinsics", each, in.a, in.b);
}

LANGUAGE_TEST("arithmetic", "high products, averages and extremes equal those of wider arithmetic") {
  const Pairs<Long> in = integers();
  const Longs expected = in.rows<Long>([](auto& out, Long a, Long b) {
    const Long x = static_cast<Word>(a);
    const Long y = static_cast<Word>(b);
    const long long i = static_cast<int>(a);
    const long long j = static_cast<int>(b);
    const auto k = static_cast<long long>(a);
    const auto l = static_cast<long long>(b);
    const auto low_24 = [](long long value) { return ((value & 0xFFFFFF) ^ 0x800000) - 0x800000; };
    append(out, i * j >> 32, x * y >> 32U, SignedWide{k} * l >> 64, Wide{a} * b >> 64U,
           static_cast<int>(low_24(i) * low_24(j)), static_cast<Word>((x & 0xFFFFFFU) * (y & 0xFFFFFFU)),
           static_cast<Word>(std::abs(i - j) + 5), static_cast<Word>(std::max(x, y) - std::min(x, y) + 5), (i + j) >> 1,
           (i + j + 1) >> 1, (x + y) / 2, (x + y + 1) / 2, std::min(i, j), std::max(x, y), std::min(x, y),
           std::max(k, l), std::min(a, b), std::abs(i | 1), std::abs(k | 1));
  });
  expect(expected, "integer_intrinsics", each, in.a, in.b);
}

LANGUAGE_TEST("arithmetic", "inline PTX clamps over-wide shifts and fields, saturates and is predicated") {
  const Pairs<Long> in = integers();
  const Longs expected = in.rows<Long>([](auto& out, Long a, Long b) {
    const auto x = static_cast<Word>(a);
    const auto y = static_cast<Word>(b);
    const long long i = static_cast<int>(a);
    const long long j = static_cast<int>(b);
    const Word shift = y % 80;
    const Wide ones = (Wide{1} << (y >> 8U) % 40) - 1;
    append(out, static_cast<Word>(Wide{x} << shift), Wide{x} >> shift, SignedWide{i} >> shift, Wide{a} << shift,
           SignedWide{static_cast<long long>(a)} >> shift, Wide{x} >> shift & ones,
           static_cast<Word>((y & ~(ones << shift)) | (x & ones) << shift), 31 - std::countl_zero(x),
           std::clamp<long long>(i + j, INT32_MIN, INT32_MAX), std::clamp(i, -128LL, 127LL), (x & y) | (~x & a >> 32U),
           i < j ? 1 : 2);
  });
  expect(expected, "instructions", each, in.a, in.b);
}

LANGUAGE_TEST("arithmetic", "carries and borrows run through 128 bits") {
  const Pairs<Long> in = integers();
  const Words expected = in.rows<Word>([](auto& out, Long a, Long b) {
    const auto append_wide = [&](Wide value) { append(out, value, value >> 32U, value >> 64U, value >> 96U); };
    const Wide first = Wide{a} << 64U | b;
    const Wide second = Wide{b} << 64U | a;
    append_wide(first + second);
    append(out, first + second < first);
    append_wide(first - second);
    append_wide(Wide{a} * b);
    append_wide(first + Wide{a} * b);
  });
  expect(expected, "carries", each, in.a, in.b);
}

LANGUAGE_TEST("arithmetic", "float sums, products, roundings and comparisons are exact") { check_exact<float>(*this); }
LANGUAGE_TEST("arithmetic", "double sums, products, roundings and comparisons are exact") {
  check_exact<double>(*this);
}

LANGUAGE_TEST("arithmetic", "division and square root are correctly rounded") {
  check_quotients<float>(*this);
  check_quotients<double>(*this);
}

LANGUAGE_TEST("arithmetic", "fma rounds once, and a rounded product is never fused") {
  check_fused<float>(*this);
  check_fused<double>(*this);
}

LANGUAGE_TEST("arithmetic", "the fast float intrinsics are close") {
  std::vector<float> in;
  for (std::size_t i = 1; i <= count; ++i) in.push_back(3.0F * static_cast<float>(i) / count);
  const std::vector<float> got = run("approximations", each, std::vector<float>(6 * count), in);
  std::array<double, 6> worst{};
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double a = in[i / 6];
    const double exact = std::array{std::sin(a),      std::cos(a), std::log2(a),
                                    1 / std::sqrt(a), 1.5 / a,     std::clamp(a - 1, 0.0, 1.0)}[i % 6];
    const double error = std::abs(got[i] - exact) / std::max(std::abs(exact), 1.0);
    worst[i % 6] = std::isnan(error) ? HUGE_VAL : std::max(worst[i % 6], error);
  }
  CAPTURE(worst);
  CHECK(std::ranges::max(worst) < 0x1p-20);
}

LANGUAGE_TEST("arithmetic", "conversions to integers round as told and saturate") {
  check_to_integers<float>(*this);
  check_to_integers<double>(*this);
}

LANGUAGE_TEST("arithmetic", "conversions to floating point round as told") {
  const Longs whole = integers().a;
  const std::vector<double> real = reals<double>(60).a;
  std::vector<double> expected;
  for (std::size_t i = 0; i < count; ++i) {
    append_as_real<float>(expected, static_cast<int>(whole[i]));
    append_as_real<float>(expected, static_cast<Word>(whole[i]));
    append_as_real<float>(expected, static_cast<long long>(whole[i]));
    append_as_real<float>(expected, whole[i]);
    append_as_real<double>(expected, static_cast<long long>(whole[i]));
    append_as_real<double>(expected, whole[i]);
    append_as_real<float>(expected, real[i]);
  }
  expect(expected, "to_floating", each, whole, real);
}

LANGUAGE_TEST("arithmetic", "bit casts keep every bit") {
  expect(Longs{0xC009'21FB'5444'2D18, 0xBFF9'21FB, 0x5444'2D18, 0x4040'0000, 0x4009'21FB'0000'0007, 0x4040'0001},
         "bit_casts", {}, std::vector{-std::numbers::pi / 2}, std::vector{1.5F});
}

LANGUAGE_TEST("arithmetic", "double exp, log, pow, sin and cos are within 2 ulp over their whole range") {
  using Limits = std::numeric_limits<double>;
  std::vector<double> edges{Limits::quiet_NaN()};
  // The last is the double that is nearest to a multiple of pi/2.
  for (const double edge : {0.0, 0.5, 1.0, 2.0, 3.0, 1 + 0x1p-52, 1 - 0x1p-53, 709.78, 708.0, 0x1p20, 0x1p53 - 1,
                            std::numbers::pi, Limits::min(), Limits::max(), HUGE_VAL, 0x1.6AC5B262CA1FFp+849})
    append(edges, edge, -edge);
  const Pairs<double> anywhere(edges, [](Long random) { return std::bit_cast<double>(random | 1ULL << 52U); });
  // Here the power is anywhere in range, which takes the most of the logarithm's precision.
  Pairs<double> moderate = reals<double>(10);
  for (std::size_t i = 0; i < count; ++i)
    moderate.b[i] = std::fmod(moderate.b[i] * 1e6, 700) / std::log(std::abs(moderate.a[i]));

  for (const Pairs<double>& in : {anywhere, moderate}) {
    const std::vector<double> got = run("elementary", each, std::vector<double>(5 * count), in.a, in.b);
    std::ostringstream outside;
    for (std::size_t i = 0; i < got.size() && outside.tellp() < 500; ++i) {
      const long double a = in.a[i / 5];
      const long double b = in.b[i / 5];
      const long double exact = std::array{std::exp(a), std::log(a), std::pow(a, b), std::sin(a), std::cos(a)}[i % 5];
      if (error_of(got[i], exact) > 2)
        outside << std::hexfloat << "function " << i % 5 << " of " << in.a[i / 5] << ", " << in.b[i / 5] << " is "
                << got[i] << '\n';
    }
    INFO(outside.str());
    CHECK(outside.str().empty());
  }
}

LANGUAGE_TEST("arithmetic", "vectors of every width are loaded and stored whole") {
  constexpr std::size_t threads = 48;
  // No four bytes make a NaN.
  std::vector<unsigned char> in = noise<unsigned char>(threads * 74);
  for (unsigned char& byte : in) byte = static_cast<unsigned char>(1 + byte % 126);
  std::vector<unsigned char> expected;
  for (const auto& [size, length] : std::vector<std::pair<std::size_t, std::size_t>>{
           {1, 4}, {2, 4}, {4, 4}, {4, 4}, {1, 2}, {2, 2}, {4, 2}, {8, 2}}) {
    for (std::size_t vector = 0; vector < threads; ++vector) {
      const std::size_t start = expected.size();
      for (std::size_t byte = 0; byte < size * length; ++byte)
        expected.push_back(in[start + (length - 1 - byte / size) * size + byte % size]);
    }
  }
  expect(expected, "vectors", {.block = threads}, in);
}

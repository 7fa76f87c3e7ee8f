#include "ptx/lower/rounding.hpp"

#include <cmath>
#include <limits>
#include <utility>

namespace gantry::ptx::lower {
namespace {

constexpr int exponent_bias(Type type) noexcept { return type == Type::f32 ? 127 : 1023; }

Term power_of_two(const Term& like, const Term& exponent) {
  return ((exponent + exponent_bias(like.type)).to(integer_type(width(like.type))) << (precision(like.type) - 1))
      .as(like.type);
}

/// Of a finite value other than zero, denormal or not.
Term exponent_of(const Term& value) {
  const auto field = [](const Term& of) { return (magnitude_bits(of) >> (precision(of.type) - 1)).to(Type::i32); };
  const Term stored = field(value);
  return select(equal(stored, 0), field(value * value.like_float(0x1p64)) - 64, stored) - exponent_bias(value.type);
}

/// value * 2^exponent, in steps that are each within range.
Term scaled(const Term& value, const Term& exponent) {
  const int most = 3 * (exponent_bias(value.type) - 3);
  const Term bounded = greater_of(lesser_of(exponent, most, true), -most, true);
  const Term third = bounded.apply(Op::divide_signed, bounded.like(3));
  const Term factor = power_of_two(value, third);
  return value * factor * factor * power_of_two(value, bounded - third * 2);
}

/// A value with the sign of a * b + c - result, for finite operands. All are first scaled so that nothing overflows or
/// underflows. A term that is too small to matter but for its sign is scaled less.
Term residual(const Term& a, const Term& b, const Term& c, const Term& result) {
  const int digits = static_cast<int>(precision(a.type));
  const Term of_a = exponent_of(a);
  const Term of_b = exponent_of(b);
  const Term of_c = exponent_of(c);
  const Term shift = select(equal(c, 0), of_a + of_b, greater_of(of_a + of_b, of_c - (digits + 4), true));
  const Term left = scaled(a, -of_a);
  const Term right = scaled(b, -of_b);
  const Term product = left * right;
  const Term addend = scaled(c, -lesser_of(shift, of_c + (2 * digits + 8), true));
  const auto [small, lost_first] = two_sum(addend, fma(left, right, -product));
  const auto [large, lost_second] = two_sum(small, product);
  return select(equal(a, 0) | equal(b, 0), c - result, large - scaled(result, -shift) + lost_second + lost_first);
}

/// Only finite operands give an inexact result, and one that overflowed lies beyond the exact one.
Term round_finite(const Term& nearest, const Term& operands_finite, const Term& error, Rounding mode) {
  return round_by_error(nearest, select(operands_finite, select(is_finite(nearest), error, -nearest), 0), mode);
}

/// Vulkan's division may be 2.5 ulp off, and its square root more. One step of Newton's method on the exact remainder
/// mends that. Zeros, infinities and NaNs make the step meaningless, and are right as they are.
Term refined(const Term& estimate, const Term& remainder, const Term& slope) {
  const Term better = fma(remainder, slope, estimate);
  return select(is_finite(better) & ~equal(estimate, 0), better, estimate);
}

/// Outside the middle half of the range, a reciprocal or a remainder could underflow.
double edge_of_range(Type type) { return std::ldexp(1.0, exponent_bias(type) / 2); }

Term nearest_quotient(const Term& dividend, const Term& divisor) {
  const double edge = edge_of_range(dividend.type);
  const double step = dividend.type == Type::f32 ? 0x1p32 : 0x1p128;
  const Term tiny =
      less(dividend.apply(Op::absolute).apply(Op::minimum, divisor.apply(Op::absolute)), dividend.like_float(1 / edge));
  const Term huge = greater(divisor.apply(Op::absolute), divisor.like_float(edge));
  const Term scale = select(huge, divisor.like_float(1 / step), select(tiny, divisor.like_float(step), 1));
  const Term a = dividend * scale;
  const Term b = divisor * scale;
  const Term estimate = a / b;
  return refined(estimate, fma(-estimate, b, a), b.like(1) / b);
}

Term nearest_root(const Term& value) {
  const Term tiny = less(value, value.like_float(1 / edge_of_range(value.type)));
  const Term a = value * select(tiny, value.like_float(0x1p120), 1);
  const Term estimate = a.apply(Op::square_root);
  const Term root =
      refined(estimate, fma(-estimate, estimate, a), a.apply(Op::inverse_square_root) * a.like_float(0.5));
  // The step can land on the wrong side of a tie. The right root r has r * below < a <= r * above.
  const Term below = (root.as_integer() - 1).as(a.type);
  const Term above = (root.as_integer() + 1).as(a.type);
  const Term nearest =
      select(greater(fma(-root, above, a), 0), above, select(greater(fma(-root, below, a), 0), root, below));
  return select(is_finite(root) & greater(root, 0), nearest, root) * select(tiny, value.like_float(0x1p-60), 1);
}

}  // namespace

Term magnitude_bits(const Term& value) { return value.as_integer() & low_bits(width(value.type) - 1); }

Term is_finite(const Term& value) {
  return less(value.apply(Op::absolute), value.like_float(std::numeric_limits<double>::infinity()));
}

Term with_sign_of(const Term& value, const Term& sign) {
  return (magnitude_bits(value) | (sign.as_integer() & ~low_bits(width(value.type) - 1))).as(value.type);
}

Term round_by_error(const Term& nearest, const Term& error, Rounding mode) {
  const Term bits = nearest.as_integer();
  const Term negative = is_negative(bits);
  const Term above = greater(error, 0);
  const Term below = less(error, 0);
  const Term inward = bits - select(negative, above, below).to(bits.type);
  const Term outward = bits + select(negative, below, above).to(bits.type);
  if (mode == Rounding::nearest || mode == Rounding::zero)
    return mode == Rounding::zero ? inward.as(nearest.type) : nearest;
  return select(mode == Rounding::up ? negative : ~negative, inward, outward).as(nearest.type);
}

Term round_to_whole(const Term& value, Rounding mode) {
  if (value.type == Type::f32 || mode == Rounding::down || mode == Rounding::up) {
    return value.apply(
        std::array{Op::round_even, Op::truncate, Op::floor, Op::ceiling}[static_cast<std::size_t>(mode)]);
  }
  // lavapipe gets these two wrong for doubles. From 2^52 up, every double is whole.
  const Term size = value.apply(Op::absolute);
  const Term whole = value.like_float(0x1p52);
  return with_sign_of(
      mode == Rounding::zero ? size.apply(Op::floor) : select(less(size, whole), size + whole - whole, size), value);
}

Term rounded_fma(const Term& a, const Term& b, const Term& c, Rounding mode) {
  if (mode == Rounding::nearest) return fma(a, b, c);
  // Terms that cancel give -0 when rounding down.
  const auto flip = [](const Term& value) {
    return (value.as_integer() ^ ~low_bits(width(value.type) - 1)).as(value.type);
  };
  if (mode == Rounding::down) return flip(rounded_fma(flip(a), b, flip(c), Rounding::up));
  const Term nearest = fma(a, b, c);
  return round_finite(nearest, is_finite(a) & is_finite(b) & is_finite(c), residual(a, b, c, nearest), mode);
}

Term rounded_sum(const Term& a, const Term& b, Rounding mode) {
  return mode == Rounding::nearest ? a + b : rounded_fma(a, a.like(1), b, mode);
}

Term rounded_product(const Term& a, const Term& b, Rounding mode) {
  const Term nearest = a * b;
  if (mode == Rounding::nearest) return nearest;
  return round_finite(nearest, is_finite(a) & is_finite(b), residual(a, b, a.like(0), nearest), mode);
}

Term rounded_quotient(const Term& a, const Term& b, Rounding mode) {
  const Term nearest = nearest_quotient(a, b);
  if (mode == Rounding::nearest) return nearest;
  const Term remainder = residual(-nearest, b, a, a.like(0));
  return round_finite(nearest, is_finite(a) & is_finite(b) & ~equal(b, 0), select(less(b, 0), -remainder, remainder),
                      mode);
}

Term rounded_root(const Term& a, Rounding mode) {
  const Term nearest = nearest_root(a);
  if (mode == Rounding::nearest) return nearest;
  return round_finite(nearest, is_finite(nearest), residual(-nearest, nearest, a, a.like(0)), mode);
}

FloatModes::FloatModes(Step& step)
    : step_(step),
      flushes_(step.take("ftz")),
      rounding_(static_cast<Rounding>(step.choose({"rn", "rz", "rm", "rp"}).value_or(0))) {}

/// A device that cannot be asked to preserve denormals may flush them in some operations and not in others, but the
/// steps of a directed rounding must agree on what is zero.
Term FloatModes::flushed(const Term& value) const {
  if (!is_float(value.type)) return value;
  const bool preserves = step_.frame.context.target.preserves_denormals[value.type == Type::f32 ? 0 : 1];
  const bool asked = flushes_ && (value.type == Type::f32 || is_coarse());
  if (!asked && (preserves || rounding_ == Rounding::nearest)) return value;
  const Term denormal = less(magnitude_bits(value), std::uint64_t{1} << (precision(value.type) - 1));
  return select(denormal, with_sign_of(value.like(0), value), value);
}

Term FloatModes::read(std::size_t index, Scalar type) const {
  const Term value = step_.read(index, type);
  return flushed(value.type == Type::f64 && is_coarse() ? (value.as_integer() & ~low_bits(32)).as(value.type) : value);
}

void FloatModes::write(Scalar type, const Term& value) const {
  const Term result = flushed(value);
  step_.write(type,
              step_.take("sat") ? select(greater(result, 0), result.apply(Op::minimum, result.like(1)), 0) : result);
}

}  // namespace gantry::ptx::lower

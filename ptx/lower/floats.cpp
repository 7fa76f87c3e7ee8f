#include <limits>

#include "ptx/lower/instructions.hpp"
#include "ptx/lower/rounding.hpp"

// Floating-point arithmetic.
namespace gantry::ptx::lower {
namespace {

/// The type, the modes and the operands of an instruction that has floats of one type only.
struct Floats {
  explicit Floats(Step& step) : type(step.type("f")), modes(step) {}

  Term operator[](std::size_t index) const { return modes.read(index, type); }
  void write(const Term& value) const { modes.write(type, value); }

  Scalar type;
  FloatModes modes;
};

void arithmetic(Step& step) {
  const Floats floats(step);
  const Rounding mode = floats.modes.rounding();
  const Term a = floats[1];
  const Term b = floats[2];
  if (step.name() == "add") {
    floats.write(rounded_sum(a, b, mode));
  } else if (step.name() == "sub") {
    floats.write(mode == Rounding::nearest ? a - b : rounded_sum(a, -b, mode));
  } else {
    floats.write(step.name() == "mul" ? rounded_product(a, b, mode) : rounded_fma(a, b, floats[3], mode));
  }
}

void divide(Step& step) {
  const Floats floats(step);
  const bool reciprocal = step.name() == "rcp";
  const Term b = floats[reciprocal ? 1 : 2];
  // On NVIDIA's GPUs, a reciprocal is flushed before it could be rounded up to a normal number.
  const bool may_flush = floats.modes.flushes() && floats.modes.rounding() != Rounding::nearest;
  const Term a = !reciprocal ? floats[1]
                 : may_flush ? select(greater(b.apply(Op::absolute), b.like_float(0x1p126)), b.like(0), 1)
                             : b.like(1);
  if (step.take("approx")) {
    floats.write(a / b);
  } else {
    floats.write(rounded_quotient(a, b, step.take("full") ? Rounding::nearest : floats.modes.rounding()));
  }
}

void square_root(Step& step) {
  const Floats floats(step);
  floats.write(step.take("approx") ? floats[1].apply(Op::square_root)
                                   : rounded_root(floats[1], floats.modes.rounding()));
}

template <Op op>
void approximate(Step& step) {
  step.require({"approx"});
  const Floats floats(step);
  if (floats.type.bits == 64 && op != Op::inverse_square_root) step.refuse();
  const Term a = floats[1];
  if (op == Op::tanh) {
    // Drivers work from exp, which overflows for large values and cancels for small ones.
    const Term size = a.apply(Op::absolute);
    const Term square = a * a;
    const Term series = a * fma(square, fma(square, a.like_float(2.0 / 15), a.like_float(-1.0 / 3)), a.like(1));
    floats.write(select(greater(size, 10), with_sign_of(a.like(1), a),
                        select(greater(size, a.like_float(0.125)), a.apply(op), series)));
  } else if (op == Op::log2) {
    const Term denormal = less(a, a.like_float(std::numeric_limits<float>::min()));
    floats.write(select(denormal, a * (1 << 24), a).apply(op) - select(denormal, a.like(24), 0));
  } else {
    // NVIDIA's own for doubles takes some NaNs for infinity.
    floats.write(a.type == Type::f64 ? a.like(1) / a.apply(Op::square_root) : a.apply(op));
  }
}

template <Op op>
void of_sign(Step& step) {
  const Floats floats(step);
  floats.write(floats[1].apply(op));
}

void extreme(Step& step) {
  const Floats floats(step);
  const bool least = step.name() == "min";
  const Term a = floats[1];
  const Term b = floats[2];
  // Vulkan may give either zero, but in PTX -0 is the lesser.
  const Term either = a.as_integer() | b.as_integer();
  const Term zero = with_sign_of(a.like(0), (least ? either : a.as_integer() & b.as_integer()).as(a.type));
  // lavapipe compares denormals as zeros, but passes them on.
  const unsigned ignored = step.frame.context.target.software ? precision(a.type) - 1 : 0;
  const Term chosen = select(equal(either & (low_bits(width(a.type) - 1) & ~low_bits(ignored)), 0), zero,
                             a.apply(least ? Op::minimum : Op::maximum, b));
  floats.write(step.take("NaN") ? select(is_nan(a) | is_nan(b), a + b, chosen) : chosen);
}

void copy_sign(Step& step) {
  const Scalar type = step.type("f");
  const Term sign = step.read(1, type);
  step.write(type, with_sign_of(step.read(2, type), sign));
}

/// On the bits, which no device flushes.
void classify(Step& step) {
  const Term a = step.read(1, step.type("f"));
  const Term size = magnitude_bits(a);
  const Term infinity = a.like_float(std::numeric_limits<double>::infinity()).as_integer();
  const Term finite = less(size, infinity);
  const Term nan = greater(size, infinity);
  const Term denormal = less(size - 1, low_bits(precision(a.type) - 1));
  const std::array classes{finite, equal(size, infinity), ~nan, nan, finite & ~denormal, denormal};
  step.write(predicate, classes[step.require({"finite", "infinite", "number", "notanumber", "normal", "subnormal"})]);
}

constexpr auto rules = std::to_array<Rule>({
    {"add", arithmetic},
    {"sub", arithmetic},
    {"mul", arithmetic},
    {"fma", arithmetic},
    {"mad", arithmetic},
    {"div", divide},
    {"rcp", divide},
    {"sqrt", square_root},
    {"rsqrt", approximate<Op::inverse_square_root>},
    {"sin", approximate<Op::sine>},
    {"cos", approximate<Op::cosine>},
    {"ex2", approximate<Op::exp2>},
    {"lg2", approximate<Op::log2>},
    {"tanh", approximate<Op::tanh>},
    {"abs", of_sign<Op::absolute>},
    {"neg", of_sign<Op::negate>},
    {"min", extreme},
    {"max", extreme},
    {"copysign", copy_sign},
    {"testp", classify},
});

}  // namespace

std::span<const Rule> float_rules() { return rules; }

}  // namespace gantry::ptx::lower

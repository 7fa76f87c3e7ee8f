#include "ptx/lower/instructions.hpp"
#include "ptx/lower/rounding.hpp"

// Comparisons and selections.
namespace gantry::ptx::lower {
namespace {

Term compare_floats(Step& step, const Term& a, const Term& b) {
  // Each of the second seven is the opposite of one of the first.
  const std::size_t which =
      step.require({"eq", "ne", "lt", "le", "gt", "ge", "nan", "neu", "equ", "geu", "gtu", "leu", "ltu", "num"});
  const std::array ordered{equal(a, b),   less(a, b) | greater(a, b), less(a, b),           a.test(Op::less_equal, b),
                           greater(a, b), b.test(Op::less_equal, a),  is_nan(a) | is_nan(b)};
  return which < ordered.size() ? ordered[which] : ~ordered[which - ordered.size()];
}

Term compare_integers(Step& step, const Term& a, const Term& b, bool is_signed) {
  if (const auto equality = step.choose({"eq", "ne"})) return *equality == 0 ? equal(a, b) : ~equal(a, b);
  const std::size_t which = step.require({"lt", "ge", "gt", "le", "lo", "hs", "hi", "ls"});
  const Term strict = (which % 4 < 2 ? less : greater)(a, b, is_signed && which < 4);
  return which % 2 == 0 ? strict : ~strict;
}

/// The comparison and its opposite, each combined with the last operand if the instruction has one.
std::array<Term, 2> compare(Step& step) {
  const Scalar type = step.type("busf");
  const FloatModes modes(step);
  const Term a = modes.read(1, type);
  const Term b = modes.read(2, type);
  const Term holds = type.is_float() ? compare_floats(step, a, b) : compare_integers(step, a, b, type.is_signed());
  const auto combination = step.choose({"and", "or", "xor"});
  if (!combination) return {holds, ~holds};
  const Op op = std::array{Op::bit_and, Op::bit_or, Op::bit_xor}[*combination];
  const Term other = step.read(3, predicate);
  return {holds.apply(op, other), (~holds).apply(op, other)};
}

void set_predicate(Step& step) {
  const auto [holds, fails] = compare(step);
  step.write_pair(predicate, holds, fails);
}

void set(Step& step) {
  const Scalar type = step.type("usf", 32, 32);
  const Term one = compare(step)[0].to(type_of(type));
  step.write(type, type.is_float() ? one : -one);
}

void write_selection(Step& step, Scalar type, const Term& condition) {
  const Term yes = step.read(1, type);
  step.write(type, select(condition, yes, step.read(2, type)));
}

void select_by_predicate(Step& step) { write_selection(step, step.type("busf"), step.read(3, predicate)); }

void select_by_sign(Step& step) {
  const Scalar type = step.type("busf");
  const Scalar of_sign = step.type("sf", 32, 32);
  const Term sign = FloatModes(step).read(3, of_sign);
  write_selection(step, type, of_sign.is_float() ? sign.like(0).test(Op::less_equal, sign) : ~is_negative(sign));
}

constexpr auto rules = std::to_array<Rule>(
    {{"setp", set_predicate}, {"set", set}, {"selp", select_by_predicate}, {"slct", select_by_sign}});

}  // namespace

std::span<const Rule> comparison_rules() { return rules; }

}  // namespace gantry::ptx::lower

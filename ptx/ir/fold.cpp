#include "ptx/ir/fold.hpp"

#include <algorithm>

namespace gantry::ptx::ir {
namespace {

std::int64_t signed_bits(const Value& value) {
  return value.type == Type::i32 ? static_cast<std::int32_t>(value.bits) : static_cast<std::int64_t>(value.bits);
}

std::optional<std::uint64_t> evaluate(Op op, const Value& a, const Value& b) {
  const std::uint64_t count = b.bits % width(a.type);
  // clang-format off
  switch (op) {
    case Op::convert: case Op::low: return a.bits;
    case Op::convert_signed: return signed_bits(a);
    case Op::pack: return a.bits | b.bits << 32U;
    case Op::high: return a.bits >> 32U;
    case Op::add: return a.bits + b.bits;
    case Op::subtract: return a.bits - b.bits;
    case Op::multiply: return a.bits * b.bits;
    case Op::divide: return b.bits != 0 ? a.bits / b.bits : 0;
    case Op::negate: return 0 - a.bits;
    case Op::shift_left: return a.bits << count;
    case Op::shift_right: return a.bits >> count;
    case Op::shift_right_signed: return signed_bits(a) >> count;
    case Op::bit_and: return a.bits & b.bits;
    case Op::bit_or: return a.bits | b.bits;
    case Op::bit_xor: return a.bits ^ b.bits;
    case Op::bit_not: return ~a.bits;
    case Op::equal: return a.bits == b.bits ? 1 : 0;
    case Op::less: return a.bits < b.bits ? 1 : 0;
    case Op::less_signed: return signed_bits(a) < signed_bits(b) ? 1 : 0;
    default: return std::nullopt;
  }
  // clang-format on
}

/// `a` is a register, and `b` a constant.
std::optional<Value> by_identity(Op op, const Value& a, const Value& b) {
  const std::uint64_t ones = low_bits(width(a.type));
  const bool shifts = op >= Op::shift_left && op <= Op::shift_right_signed;
  if (b.is(0) && (op == Op::add || op == Op::subtract || op == Op::bit_or || op == Op::bit_xor || shifts)) return a;
  if ((b.is(1) && (op == Op::multiply || op == Op::divide)) || (b.is(ones) && op == Op::bit_and)) return a;
  if ((b.is(0) && (op == Op::multiply || op == Op::bit_and)) || (b.is(ones) && op == Op::bit_or)) return b;
  return std::nullopt;
}

}  // namespace

std::optional<Value> fold(Op op, Type type, std::span<const Value> operands) {
  if (!is_pure(op) || operands.empty()) return std::nullopt;
  const Value& a = operands.front();
  const Value& b = operands.back();
  if (op == Op::select) return a.is_constant ? std::optional(a.is(0) ? b : operands[1]) : std::nullopt;
  if (a.is_constant && (op == Op::copy || op == Op::bitcast)) return Value{type, true, a.bits};
  if (is_float(type) || is_float(a.type)) return std::nullopt;
  if (operands.size() > 2) return std::nullopt;
  if (a.is_constant && b.is_constant) {
    const std::optional<std::uint64_t> bits = evaluate(op, a, b);
    return bits ? std::optional(Value{type, true, *bits & low_bits(width(type))}) : std::nullopt;
  }
  const bool commutes = op == Op::add || op == Op::multiply || (op >= Op::bit_and && op <= Op::bit_xor);
  return commutes && a.is_constant ? by_identity(op, b, a) : by_identity(op, a, b);
}

}  // namespace gantry::ptx::ir

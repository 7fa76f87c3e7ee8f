#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "ptx/spirv/emitter.hpp"

namespace gantry::ptx::spirv {

using namespace ir;
using namespace spv;

namespace {

/// By the type of the first operand.
struct Core {
  ir::Op op;
  spv::Op on_integers;
  spv::Op on_floats = OpNop;
  spv::Op on_booleans = OpNop;
};

constexpr auto core = std::to_array<Core>({
    {ir::Op::bitcast, OpBitcast, OpBitcast},
    {ir::Op::select, OpNop, OpNop, OpSelect},
    {ir::Op::add, OpIAdd, OpFAdd},
    {ir::Op::subtract, OpISub, OpFSub},
    {ir::Op::multiply, OpIMul, OpFMul},
    {ir::Op::divide, OpUDiv, OpFDiv},
    {ir::Op::divide_signed, OpSDiv},
    {ir::Op::negate, OpSNegate, OpFNegate},
    {ir::Op::shift_left, OpShiftLeftLogical},
    {ir::Op::shift_right, OpShiftRightLogical},
    {ir::Op::shift_right_signed, OpShiftRightArithmetic},
    {ir::Op::bit_and, OpBitwiseAnd, OpNop, OpLogicalAnd},
    {ir::Op::bit_or, OpBitwiseOr, OpNop, OpLogicalOr},
    {ir::Op::bit_xor, OpBitwiseXor, OpNop, OpLogicalNotEqual},
    {ir::Op::bit_not, OpNot, OpNop, OpLogicalNot},
    {ir::Op::equal, OpIEqual, OpFOrdEqual, OpLogicalEqual},
    {ir::Op::less, OpULessThan, OpFOrdLessThan},
    {ir::Op::less_signed, OpSLessThan},
    {ir::Op::less_equal, OpULessThanEqual, OpFOrdLessThanEqual},
    {ir::Op::is_nan, OpNop, OpIsNan},
    {ir::Op::count_bits, OpBitCount},
    {ir::Op::reverse_bits, OpBitReverse},
    {ir::Op::insert_bits, OpBitFieldInsert},
});

using Extended = std::pair<ir::Op, GLSLstd450>;
constexpr auto extended = std::to_array<Extended>({
    {ir::Op::highest_bit, GLSLstd450FindUMsb},
    {ir::Op::fma, GLSLstd450Fma},
    {ir::Op::absolute, GLSLstd450FAbs},
    {ir::Op::minimum, GLSLstd450NMin},
    {ir::Op::maximum, GLSLstd450NMax},
    {ir::Op::round_even, GLSLstd450RoundEven},
    {ir::Op::truncate, GLSLstd450Trunc},
    {ir::Op::floor, GLSLstd450Floor},
    {ir::Op::ceiling, GLSLstd450Ceil},
    {ir::Op::square_root, GLSLstd450Sqrt},
    {ir::Op::inverse_square_root, GLSLstd450InverseSqrt},
    {ir::Op::sine, GLSLstd450Sin},
    {ir::Op::cosine, GLSLstd450Cos},
    {ir::Op::exp2, GLSLstd450Exp2},
    {ir::Op::log2, GLSLstd450Log2},
    {ir::Op::tanh, GLSLstd450Tanh},
});

spv::Op conversion(Type from, Type to, bool is_signed) {
  if (is_float(from) && is_float(to)) return OpFConvert;
  if (is_float(from)) return is_signed ? OpConvertFToS : OpConvertFToU;
  if (is_float(to)) return is_signed ? OpConvertSToF : OpConvertUToF;
  return is_signed ? OpSConvert : OpUConvert;
}

Id evaluate(Emitter& out, const Instruction& instruction, const Words& in) {
  const ir::Op op = instruction.op;
  const Type from = instruction.operands[0].type;
  const Type to = instruction.results[0].type;
  const Id type = out.type(to);
  if (op == ir::Op::copy) return in[0];
  if (op == ir::Op::convert || op == ir::Op::convert_signed)
    return out.compute(conversion(from, to, op == ir::Op::convert_signed), type, in);
  if (op == ir::Op::low) return out.compute(OpUConvert, type, in);
  if (op == ir::Op::high) return out.compute(OpCompositeExtract, type, {out.compute(OpBitcast, out.words(2), in), 1});
  if (op == ir::Op::pack) return out.compute(OpBitcast, type, {out.compute(OpCompositeConstruct, out.words(2), in)});
  if (const auto* row = std::ranges::find(core, op, &Core::op); row != core.end()) {
    return out.compute(from == Type::boolean ? row->on_booleans
                       : is_float(from)      ? row->on_floats
                                             : row->on_integers,
                       type, in);
  }
  return out.compute(OpExtInst, type,
                     Words{out.glsl(), std::ranges::find(extended, op, &Extended::first)->second} + in);
}

}  // namespace

void emit_arithmetic(Emitter& out, const Instruction& instruction) {
  Words in;
  for (const Value& operand : instruction.operands) in.push_back(out.read(operand));
  const Id result = evaluate(out, instruction, in);
  // The compiler before has fused what it meant to. Without this, drivers reassociate too, and skip a narrowing.
  const ir::Op op = instruction.op;
  const bool rounds = (op >= ir::Op::add && op <= ir::Op::divide) || op == ir::Op::fma || op == ir::Op::convert ||
                      op == ir::Op::convert_signed;
  if (rounds && is_float(instruction.results[0].type))
    out.write(Writer::Section::annotations, OpDecorate, {result, DecorationNoContraction});
  out.assign(instruction.results[0], result);
}

}  // namespace gantry::ptx::spirv

#include "ptx/ir/builder.hpp"
#include "ptx/passes/passes.hpp"

namespace gantry::ptx::passes {

using namespace ir;

namespace {

Term ballot(const Term& condition) { return condition.builder->compute(Op::ballot, Type::i32, {condition}); }

/// Each turn settles the lanes that have the first remaining value.
Term match(const Term& value) {
  Builder& builder = *value.builder;
  const Term peers = builder.new_register(Type::i32);
  builder.repeat_until([&] {
    const Term same = equal(value, value.apply(Op::first_value));
    builder.assign(peers, ballot(same));
    return same;
  });
  return peers;
}

}  // namespace

void warps_on_subgroups(Kernel& kernel) {
  Builder builder(kernel);
  rewrite(builder, [&](Instruction& instruction) {
    if (!is_of_warp(instruction.op)) return false;
    if (instruction.op == Op::active_mask) {
      builder.assign(instruction.results[0], ballot(builder.truth(true)));
      return true;
    }
    const Term mask = builder.term(instruction.operands.back());
    instruction.operands.pop_back();
    if (instruction.op != Op::ballot && instruction.op != Op::match) return false;
    const Term operand = builder.term(instruction.operands[0]);
    builder.assign(instruction.results[0], (instruction.op == Op::ballot ? ballot(operand) : match(operand)) & mask);
    return true;
  });
}

}  // namespace gantry::ptx::passes

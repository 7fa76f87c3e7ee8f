#include <algorithm>

#include "ptx/ir/builder.hpp"
#include "ptx/ir/flow.hpp"
#include "ptx/passes/passes.hpp"

namespace gantry::ptx::passes {

using namespace ir;

namespace {

/// A strong load, or an atomic that locks are made of. One that counts, or takes an extreme, makes progress by itself.
bool may_poll(const Instruction& instruction) {
  if (instruction.op == Op::load) return instruction.access.sharing == Sharing::strong;
  if (instruction.op != Op::atomic) return false;
  const Atomic kind = instruction.access.atomic;
  return (kind == Atomic::add && instruction.operands[1].is(0)) ||
         (kind >= Atomic::bit_and && kind <= Atomic::compare_exchange);
}

/// A poll asks the same of the same address at each turn of its loop, and a branch depends on the answer.
class Polls {
 public:
  explicit Polls(const Kernel& kernel) : loops_(find_loops(kernel)), writes_(kernel, false), decides_(kernel) {
    for (const Block& block : kernel.blocks) decides_.add(block.condition);
    decides_.drain([&](const Value& value) {
      for (const auto& site : writes_[value]) {
        if (!is_access(site.instruction->op)) decides_.add(site.instruction->operands);
      }
    });
  }

  bool is_poll(BlockId block, const Instruction& instruction) const {
    const BlockId loop = loops_.innermost[block];
    return loop != no_block && may_poll(instruction) &&
           std::ranges::any_of(instruction.results, [&](const Value& result) { return decides_.has(result); }) &&
           are_invariant(instruction.operands, loop, 8);
  }

 private:
  bool are_invariant(std::span<const Value> values, BlockId loop, int depth) const {
    constexpr std::size_t most_writes = 16;
    return std::ranges::all_of(values, [&](const Value& value) {
      const auto sites = writes_[value];
      if (sites.size() > most_writes) return false;
      if (std::ranges::none_of(sites, [&](const auto& site) { return loops_.contains(loop, site.block); })) return true;
      const Instruction& only = *sites.front().instruction;
      const bool repeats = is_pure(only.op) || (only.op == Op::load && only.access.sharing != Sharing::strong);
      return sites.size() == 1 && depth > 0 && repeats && are_invariant(only.operands, loop, depth - 1);
    });
  }

  Loops loops_;
  DataFlow::Table writes_;
  Spread decides_;
};

}  // namespace

void yield_in_spins(Kernel& kernel) {
  if (kernel.threads == 1 || kernel.find(may_poll) == nullptr) return;
  std::vector<BlockId> polling;
  const Polls polls(kernel);
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    if (std::ranges::any_of(kernel.blocks[id].code, [&](const Instruction& one) { return polls.is_poll(id, one); }))
      polling.push_back(id);
  }
  for (const BlockId id : polling)
    kernel.blocks[id].code.push_back({.op = Op::yield, .position = kernel.blocks[id].position});
}

}  // namespace gantry::ptx::passes

#include "ptx/passes/passes.hpp"
#include "ptx/passes/scratch.hpp"

// A vote takes one barrier, and one of three words in turn. While one gathers this vote, threads may still be reading
// the one before, and the third is cleared for the next.
namespace gantry::ptx::passes {

using namespace ir;

void expand_block_votes(Kernel& kernel) {
  if (!kernel.has(Op::barrier_any) && !kernel.has(Op::barrier_count)) return;
  constexpr unsigned words = 3;
  Builder builder(kernel);
  Scratch tallies(builder, words);
  const Term turn = builder.new_register(Type::i32);
  const auto clear = [&](const Term& word) {
    builder.when(equal(builder.builtin(Builtin::invocation), 0), [&] { tallies.store(word, builder.word(0)); });
    builder.add({Op::barrier});
  };

  rewrite(builder, [&](const Instruction& instruction) {
    const bool counts = instruction.op == Op::barrier_count;
    if (!counts && instruction.op != Op::barrier_any) return false;
    builder.when(instruction.operands[0], [&] {
      if (counts) {
        tallies.update(Atomic::add, turn, builder.word(1));
      } else {
        tallies.store(turn, builder.word(1), Sharing::strong);
      }
    });
    const Term next = select(less(turn, words - 1), turn + 1, 0);
    clear(next);
    const Term tally = tallies.load(turn);
    builder.assign(instruction.results[0], counts ? tally : ~equal(tally, 0));
    builder.assign(turn, next);
    return true;
  });

  const BlockId start = builder.new_block();
  std::swap(kernel.blocks[0], kernel.blocks[start]);
  builder.enter(0);
  builder.assign(turn, builder.word(0));
  clear(builder.word(0));
  builder.jump(start);
}

}  // namespace gantry::ptx::passes

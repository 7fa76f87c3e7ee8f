#include <algorithm>
#include <iterator>
#include <utility>

#include "ptx/ir/flow.hpp"
#include "ptx/ir/fold.hpp"
#include "ptx/passes/passes.hpp"

namespace gantry::ptx::passes {

using namespace ir;

namespace {

/// A register that is assigned once holds one constant everywhere, since to read it earlier is undefined. Within a
/// block, any register stands for what was last copied into it, until either is assigned again.
class Propagation {
 public:
  explicit Propagation(const Kernel& kernel) : writes_(count_writes(kernel)), known_(kernel.register_count) {}

  void run(Kernel& kernel) {
    for (BlockId id = 0; id < kernel.blocks.size(); ++id) visit(id, kernel.blocks[id]);
  }

 private:
  struct Known {
    /// Counts the assignments seen so far.
    std::uint32_t version = 0;
    BlockId block = no_block;
    std::uint32_t source_version = 0;
    Value source{};
  };

  void replace(BlockId block, Value& value) const {
    if (value.is_constant) return;
    const Known& known = known_[value.bits];
    const Value& source = known.source;
    if (known.block == no_block) return;
    if (source.is_constant ? known.block == block || writes_[value.bits] == 1
                           : known.block == block && known_[source.bits].version == known.source_version) {
      value = source;
    }
  }

  void visit(BlockId id, Block& block) {
    for (Instruction& instruction : block.code) {
      for (Value& operand : instruction.operands) replace(id, operand);
      if (is_pure(instruction.op)) {
        if (const auto folded = fold(instruction.op, instruction.results[0].type, instruction.operands)) {
          instruction.op = Op::copy;
          instruction.operands = {*folded};
        }
      }
      const Value source = instruction.op == Op::copy ? instruction.operands[0] : Value{};
      const std::uint32_t source_version = source.is_constant ? 0 : known_[source.bits].version;
      for (const Value& result : instruction.results) {
        Known& known = known_[result.bits];
        known = {known.version + 1, instruction.op == Op::copy ? id : no_block, source_version, source};
      }
    }
    replace(id, block.condition);
  }

  const std::vector<std::uint32_t> writes_;
  std::vector<Known> known_;
};

/// Skips blocks that only jump on, but for loops' headers, which tell nested loops apart.
void shorten_jumps(Kernel& kernel) {
  std::vector<bool> is_header(kernel.blocks.size());
  for (auto id = static_cast<BlockId>(kernel.blocks.size()); id-- > 0;) {
    for (const BlockId next : kernel.blocks[id].successors()) is_header[next] = is_header[next] || next <= id;
  }
  for (auto id = static_cast<BlockId>(kernel.blocks.size()); id-- > 0;) {
    Block& block = kernel.blocks[id];
    for (BlockId& next : block.successors()) {
      const Block& between = kernel.blocks[next];
      if (!is_header[next] && between.exit == Exit::jump && between.code.empty()) next = between.targets[0];
    }
    if (block.exit == Exit::branch && (block.condition.is_constant || block.targets[0] == block.targets[1])) {
      block.exit = Exit::jump;
      block.targets = {block.targets[block.condition.is(0) ? 1 : 0], no_block};
      block.condition = {};
    }
  }
}

void join_blocks(Kernel& kernel) {
  const auto before = predecessors(kernel);
  for (Block& block : kernel.blocks) {
    while (block.exit == Exit::jump && before[block.targets[0]].size() == 1) {
      Block next = std::exchange(kernel.blocks[block.targets[0]], {});
      std::ranges::move(next.code, std::back_inserter(block.code));
      next.code = std::move(block.code);
      block = std::move(next);
    }
  }
}

/// A strong load stays for its order, and the rest for their effect.
bool is_removable(const Instruction& instruction) {
  if (is_of_image(instruction.op)) return instruction.op != Op::write_texel;
  return is_pure(instruction.op) || (instruction.op == Op::load && instruction.access.sharing != Sharing::strong);
}

}  // namespace

void remove_dead_code(Kernel& kernel) {
  Spread live(kernel);
  for (const Block& block : kernel.blocks) {
    live.add(block.condition);
    for (const Instruction& instruction : block.code) {
      if (!is_removable(instruction)) live.add(instruction.operands);
    }
  }
  const DataFlow::Table writes(kernel, false);
  live.drain([&](const Value& value) {
    for (const auto& site : writes[value]) live.add(site.instruction->operands);
  });
  for (Block& block : kernel.blocks) {
    std::erase_if(block.code, [&](const Instruction& instruction) {
      return is_removable(instruction) &&
             std::ranges::none_of(instruction.results, [&](const Value& result) { return live.has(result); });
    });
  }
}

void simplify(Kernel& kernel) {
  const auto tidy_flow = [&] {
    sort_blocks(kernel);
    shorten_jumps(kernel);
    sort_blocks(kernel);
    join_blocks(kernel);
    sort_blocks(kernel);
  };
  tidy_flow();
  Propagation(kernel).run(kernel);
  tidy_flow();
  remove_dead_code(kernel);
}

}  // namespace gantry::ptx::passes

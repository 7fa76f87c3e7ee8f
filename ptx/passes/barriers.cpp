#include <algorithm>
#include <ranges>

#include "ptx/passes/passes.hpp"

// All threads of a block pass the same barriers. So of those between two accesses to global memory, only the last need
// order it, and only if one of the two may write.
namespace gantry::ptx::passes {

using namespace ir;

namespace {

enum class Use : std::uint8_t { none, reading, writing };

/// Whatever may pass on other threads' writes counts as one.
Use use_of(const Instruction& instruction) {
  if (instruction.op == Op::fence || is_of_image(instruction.op)) return Use::writing;
  const Access& access = instruction.access;
  if (!is_access(instruction.op) || access.space != Space::global) return Use::none;
  if (instruction.op != Op::load || access.sharing == Sharing::strong) return Use::writing;
  return access.sharing == Sharing::constant ? Use::none : Use::reading;
}

/// Raises each block's use to what `through` makes of a neighbour's, for as long as any changes.
template <class Through, class Neighbours>
std::vector<Use> spread(const Kernel& kernel, const Through& through, const Neighbours& neighbours) {
  std::vector<Use> uses(kernel.blocks.size());
  std::vector<BlockId> unvisited(uses.size());
  for (BlockId id = 0; id < uses.size(); ++id) unvisited[id] = id;
  while (!unvisited.empty()) {
    const BlockId id = unvisited.back();
    unvisited.pop_back();
    const Use passed = through(id, uses[id]);
    for (const BlockId other : neighbours(id)) {
      if (uses[other] >= passed) continue;
      uses[other] = passed;
      unvisited.push_back(other);
    }
  }
  return uses;
}

/// Of the code from an instruction to the next barrier, given that from the one after it.
Use ahead_of(const Instruction& instruction, Use later) {
  return instruction.op == Op::barrier ? Use::none : std::max(later, use_of(instruction));
}

}  // namespace

void narrow_barriers(Kernel& kernel) {
  if (!kernel.has(Op::barrier)) return;
  sort_blocks(kernel);
  const auto sources = predecessors(kernel);
  const std::vector<Use> before = spread(
      kernel,
      [&](BlockId id, Use use) {
        for (const Instruction& instruction : kernel.blocks[id].code) use = std::max(use, use_of(instruction));
        return use;
      },
      [&](BlockId id) { return kernel.blocks[id].successors(); });
  const std::vector<Use> after = spread(
      kernel,
      [&](BlockId id, Use use) {
        for (const Instruction& instruction : std::views::reverse(kernel.blocks[id].code))
          use = ahead_of(instruction, use);
        return use;
      },
      [&](BlockId id) { return std::span(sources[id]); });

  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    std::vector<Instruction>& code = kernel.blocks[id].code;
    std::vector<Use> ahead(code.size() + 1, after[id]);
    for (std::size_t i = code.size(); i-- > 0;) ahead[i] = ahead_of(code[i], ahead[i + 1]);
    Use behind = before[id];
    for (std::size_t i = 0; i < code.size(); ++i) {
      behind = std::max(behind, use_of(code[i]));
      if (code[i].op != Op::barrier) continue;
      const auto [less, more] = std::minmax(behind, ahead[i + 1]);
      code[i].access.space = less != Use::none && more == Use::writing ? Space::generic : Space::shared;
    }
  }
}

}  // namespace gantry::ptx::passes

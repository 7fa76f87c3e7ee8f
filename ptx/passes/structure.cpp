#include <algorithm>
#include <iterator>
#include <utility>

#include "ptx/ir/builder.hpp"
#include "ptx/ir/flow.hpp"
#include "ptx/passes/passes.hpp"

// Blocks are laid out along the dominator tree. One with a single way in goes inside the branch that leads to it. One
// where paths join follows them all, under a flag that its predecessors set unless every path leads there. So threads
// that part are together again at the first block that they have in common, which warp operations rely on.
namespace gantry::ptx::passes {

using namespace ir;

namespace {

/// Deeper than this, blocks follow each other under flags. Drivers have limits, and not all report them.
constexpr std::size_t deepest_selection = 20;

class Structuring {
 public:
  explicit Structuring(Kernel& kernel) : loops_(kernel), builder_(kernel) {
    find_children(kernel);
    source_ = std::exchange(kernel.blocks, std::vector<Block>(1));
    flags_.resize(source_.size());
  }

  std::vector<BlockId> run() && {
    enter(0);
    sequence(0, {});
    return std::move(order_);
  }

 private:
  struct Nest {
    std::size_t depth = 0;
    BlockId loop = no_block;
    /// In the new blocks.
    BlockId loop_end = no_block;

    bool has_room() const { return depth < deepest_selection; }
    Nest deeper() const { return {depth + 1, loop, loop_end}; }
  };

  /// How many edges lead to blocks that have no place yet. One to the end of the kernel or of a turn always does.
  using Pending = std::size_t;

  void find_children(const Kernel& kernel) {
    const auto before = predecessors(kernel);
    std::vector<BlockId> dominators(before.size());
    children_.resize(before.size());
    entries_.assign(before.size(), 1);
    for (BlockId id = 1; id < before.size(); ++id) {
      BlockId common = before[id].back();
      // From the latest, so that a ladder of edges to one block is climbed once.
      for (std::size_t other = before[id].size(); other-- > 0;) {
        for (BlockId walker = before[id][other]; walker != common;)
          (walker > common ? walker : common) = dominators[std::max(walker, common)];
      }
      dominators[id] = common;
      entries_[id] = before[id].size();
      if (!leaves_loop(common, id) && kernel.blocks[id].exit != Exit::repeat) children_[common].push_back(id);
    }
  }

  bool leaves_loop(BlockId from, BlockId to) const {
    const BlockId loop = loops_.innermost[from];
    return loop != no_block && loops_.after[loop] == to;
  }

  void enter(BlockId block) {
    builder_.enter(block);
    order_.push_back(block);
  }

  Value flag(BlockId block) {
    if (flags_[block].is_constant) flags_[block] = builder_.new_register(Type::boolean);
    return flags_[block];
  }

  /// Ends the block with a selection, and returns where it merges. A missing arm leads straight there.
  BlockId open_selection(const Value& condition, BlockId yes, BlockId no) {
    const BlockId merge = builder_.new_block();
    Block& block = builder_.block();
    block.exit = Exit::branch;
    block.condition = condition;
    block.targets = {yes != no_block ? yes : merge, no != no_block ? no : merge};
    block.merge = merge;
    return merge;
  }

  template <class Body>
  void under_flag(BlockId block, const Body& body) {
    const BlockId arm = builder_.new_block();
    const BlockId merge = open_selection(flag(block), arm, no_block);
    enter(arm);
    builder_.assign(flag(block), builder_.truth(false));
    body();
    builder_.jump(merge);
    enter(merge);
  }

  /// Places a block and all that it dominates.
  Pending sequence(BlockId first, const Nest& nest) {
    Pending pending = entries_[first];
    for (std::vector<BlockId> waiting{first}; !waiting.empty();) {
      const BlockId block = waiting.back();
      waiting.pop_back();
      pending -= entries_[block];
      if (pending == 0) {
        pending = place(block, nest, waiting);
      } else if (nest.has_room()) {
        under_flag(block, [&] { pending += sequence(block, nest.deeper()); });
      } else {
        under_flag(block, [&] { pending += place(block, nest, waiting); });
      }
    }
    return pending;
  }

  void place_loop(BlockId header, const Nest& nest) {
    const BlockId top = builder_.new_block();
    const BlockId body = builder_.new_block();
    const BlockId back = builder_.new_block();
    const BlockId end = builder_.new_block();
    builder_.jump(top);
    enter(top);
    builder_.block() = {.exit = Exit::loop, .targets = {body, back}, .merge = end};
    enter(body);
    sequence(header, {nest.depth, header, end});
    builder_.jump(back);
    enter(back);
    builder_.jump(top);
    enter(end);
  }

  /// Places a block's code and its branch, and adds the children that are not inside that branch to `waiting`.
  Pending place(BlockId id, const Nest& nest, std::vector<BlockId>& waiting) {
    if (loops_.is_header(id) && id != nest.loop) {
      place_loop(id, nest);
      id = loops_.after[id];
    }
    Block& block = source_[id];
    std::ranges::move(block.code, std::back_inserter(builder_.block().code));
    builder_.position = block.position;
    if (block.exit == Exit::finish) return 1;
    for (const BlockId child : children_[id]) builder_.assign(flag(child), builder_.truth(false));

    const auto successors = block.successors();
    const Term condition = block.exit == Exit::branch ? builder_.term(block.condition) : builder_.truth(true);
    const bool breaks = std::ranges::any_of(successors, [&](BlockId next) { return leaves_loop(id, next); });
    const bool nests = successors.size() == 2 && !breaks && nest.has_room();
    Pending pending = 0;
    std::array<BlockId, 2> inside{no_block, no_block};
    for (std::size_t side = 0; side < successors.size(); ++side) {
      const BlockId next = successors[side];
      const Term taken = side == 0 ? condition : ~condition;
      if (leaves_loop(id, next)) {
        enter(open_selection(taken, nest.loop_end, no_block));
      } else if (nests && entries_[next] == 1 && source_[next].exit != Exit::repeat) {
        inside[side] = next;
      } else {
        builder_.assign(flag(next), taken);
        ++pending;
      }
    }
    std::ranges::copy_if(children_[id].rbegin(), children_[id].rend(), std::back_inserter(waiting),
                         [&](BlockId child) { return child != inside[0] && child != inside[1]; });
    return pending + place_arms(condition, inside, nest);
  }

  Pending place_arms(const Value& condition, const std::array<BlockId, 2>& inside, const Nest& nest) {
    if (inside[0] == inside[1]) return 0;
    std::array<BlockId, 2> arms{};
    std::ranges::transform(inside, arms.begin(),
                           [&](BlockId block) { return block != no_block ? builder_.new_block() : no_block; });
    const BlockId merge = open_selection(condition, arms[0], arms[1]);
    Pending pending = 0;
    for (std::size_t side = 0; side < arms.size(); ++side) {
      if (arms[side] == no_block) continue;
      enter(arms[side]);
      pending += sequence(inside[side], nest.deeper());
      builder_.jump(merge);
    }
    enter(merge);
    return pending;
  }

  const ShapedLoops loops_;
  Builder builder_;
  std::vector<Block> source_;
  /// In the dominator tree, without the two blocks that end a loop.
  std::vector<std::vector<BlockId>> children_;
  std::vector<std::size_t> entries_;
  std::vector<Value> flags_;
  std::vector<BlockId> order_;
};

}  // namespace

void structure(Kernel& kernel) {
  reorder_blocks(kernel, Structuring(kernel).run());
  remove_dead_code(kernel);
}

}  // namespace gantry::ptx::passes

#include <algorithm>
#include <map>

#include "ptx/ir/builder.hpp"
#include "ptx/ir/flow.hpp"
#include "ptx/passes/passes.hpp"

namespace gantry::ptx::passes {

using namespace ir;

namespace {

class Shaping {
 public:
  explicit Shaping(Kernel& kernel) : kernel_(kernel), builder_(kernel), loops_(find_loops(kernel)) {}

  /// Inner loops first. An edge that leaves several is handed outward, one loop at a time.
  void run() {
    const auto count = static_cast<BlockId>(kernel_.blocks.size());
    for (BlockId id = 0; id < count; ++id) note_edges(id, loops_.innermost[id]);
    for (BlockId header = count; header-- > 0;) {
      if (loops_.is_header(header)) shape(header);
    }
  }

 private:
  struct Edge {
    BlockId from;
    std::size_t side;
  };

  BlockId& target_of(const Edge& edge) { return kernel_.blocks[edge.from].targets[edge.side]; }

  /// Keeps those that go back to the header of `loop`, or out of it.
  void note_edges(BlockId id, BlockId loop) {
    if (loop == no_block) return;
    for (std::size_t side = 0; side < kernel_.blocks[id].successors().size(); ++side) {
      const BlockId target = target_of({id, side});
      if (target < loops_.innermost.size() && (target == loop || !loops_.contains(loop, target)))
        edges_[loop].push_back({id, side});
    }
  }

  void shape(BlockId header) {
    const std::vector<Edge> edges = std::move(edges_[header]);
    builder_.position = kernel_.blocks[header].position;
    const BlockId latch = builder_.new_block();
    const BlockId after = builder_.new_block();
    kernel_.blocks[latch].exit = Exit::repeat;
    kernel_.blocks[latch].targets = {header, after};

    std::vector<BlockId> targets;
    for (const Edge& edge : edges) {
      if (target_of(edge) != header) targets.push_back(target_of(edge));
    }
    std::ranges::sort(targets);
    targets.erase(std::ranges::unique(targets).begin(), targets.end());

    const Term way_out = builder_.new_register(Type::i32);
    for (const Edge& edge : edges) {
      const BlockId target = target_of(edge);
      BlockId next = target == header ? latch : after;
      if (target != header && targets.size() > 1) {
        builder_.enter(next = builder_.new_block());
        builder_.assign(way_out, builder_.word(static_cast<std::uint64_t>(std::ranges::lower_bound(targets, target) -
                                                                          targets.begin())));
        builder_.jump(after);
      }
      target_of(edge) = next;
    }
    if (targets.empty()) return;
    const auto first_new = static_cast<BlockId>(kernel_.blocks.size());
    builder_.enter(after);
    builder_.dispatch(way_out, targets);
    note_edges(after, loops_.outer[header]);
    for (BlockId id = first_new; id < kernel_.blocks.size(); ++id) note_edges(id, loops_.outer[header]);
  }

  Kernel& kernel_;
  Builder builder_;
  const Loops loops_;
  std::map<BlockId, std::vector<Edge>> edges_;
};

}  // namespace

void shape_loops(Kernel& kernel) {
  Shaping(kernel).run();
  sort_blocks(kernel);
}

}  // namespace gantry::ptx::passes

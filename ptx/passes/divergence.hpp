#pragma once

#include <vector>

#include "ptx/ir/flow.hpp"

namespace gantry::ptx::passes {

/// Which blocks a group of threads may reach apart, in a kernel with shaped loops.
class Divergence {
 public:
  enum class Group { block, warp };

  Divergence(const ir::Kernel& kernel, Group group);

  /// Whether some of the group may run the block while others do not.
  bool is_divergent(ir::BlockId block) const { return divergent_[block]; }
  /// Whether the group may take both sides of the block's branch, and it matters.
  bool splits(ir::BlockId block) const;
  /// The first block that all paths from this one reach; the count of blocks if there is none.
  ir::BlockId join(ir::BlockId block) const { return joins_[block]; }

 private:
  void find_joins();
  void find_relevant();
  bool varies_by_itself(const ir::Instruction& instruction) const;
  bool evens_out(const ir::Instruction& instruction) const;
  void mark_until(ir::BlockId first, ir::BlockId end);
  void mark_sides(ir::BlockId block);
  void spread_from(ir::BlockId block);

  const ir::Kernel& kernel_;
  const Group group_;
  ir::Spread varying_;
  std::vector<ir::BlockId> joins_;
  /// Whether an operation of the group can still be reached.
  std::vector<bool> relevant_;
  std::vector<bool> divergent_;
  /// A later join that is not yet marked, which keeps marking linear.
  std::vector<ir::BlockId> skips_;
  std::vector<ir::BlockId> unvisited_;
};

}  // namespace gantry::ptx::passes

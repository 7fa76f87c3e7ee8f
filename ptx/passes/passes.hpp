#pragma once

#include "ptx/ir/flow.hpp"
#include "ptx/ir/ir.hpp"
#include "ptx/ptx.hpp"

// In the order in which ptx.cpp runs them.
namespace gantry::ptx::passes {

/// Comes before the block's shape has made any code dead, since what it finds must hold for every shape.
Layout lay_out_shared(const ir::Kernel& kernel);

/// Propagates constants, removes what is dead, joins blocks that follow each other, and leaves the blocks sorted.
void simplify(ir::Kernel& kernel);
void remove_dead_code(ir::Kernel& kernel);

/// Makes a loop that polls memory let the block's other threads run, since one of them may be what it waits for.
void yield_in_spins(ir::Kernel& kernel);
/// The results of those among the suspects that a loop around them depends on.
ir::Spread find_polls(ir::Kernel kernel, const ir::Spread& suspects);

/// Spells out how a failure is reported, and ends any loop that could wait for ever for a thread that has failed.
/// Leaves `Op::fail` as a mere mark.
void expand_failures(ir::Kernel& kernel, const Shape& shape);
void expand_prints(ir::Kernel& kernel, const syntax::Module& module);

/// Decides where the parameters lie and how threads are numbered, and resolves the built-in values that depend on it.
void bind_launch(ir::Kernel& kernel, const Target& target, const Shape& shape, Layout& layout);

/// Gives each generic access its space where that can be told, and otherwise a choice by the address's tag.
void resolve_spaces(ir::Kernel& kernel);

/// On subgroups, computes what is the same for all of a warp's lanes without the lane.
void lift_lanes(ir::Kernel& kernel);

/// Older kernels exchange values within a warp through volatile shared memory alone. This has all lanes make each
/// such access before any makes the next: by a `yield` where a warp is not a subgroup, and otherwise by a
/// `warp_barrier`, since drivers reorder accesses to different addresses.
void keep_volatile_in_step(ir::Kernel& kernel, ir::Op by);

/// Makes a block end at its first barrier after one of its threads has failed, and removes the marks. Returns true if
/// the kernel is then known to converge, which `converges` may no longer be able to tell.
bool stop_failed_blocks(ir::Kernel& kernel, bool subgroups);

/// Whether every barrier and warp operation is sure to find its threads together when the kernel runs as it is.
bool converges(ir::Kernel kernel, bool subgroups);

/// Rewrites a kernel that may not, so that all threads meet at one place and resolve their operations there. If there
/// are `starts`, a thread begins at the one that `start` counts to.
void add_rendezvous(ir::Kernel& kernel, bool subgroups, std::span<const ir::BlockId> starts = {}, ir::Value start = {});

/// The same, but only for the blocks of threads that really part, from where they do. Returns false if that cannot be.
bool defer_rendezvous(ir::Kernel& kernel, bool subgroups);

/// Each leaves only warp operations that Vulkan has: those of subgroups, or none.
void warps_on_subgroups(ir::Kernel& kernel);
void warps_in_lockstep(ir::Kernel& kernel);

/// Leaves only plain barriers.
void expand_block_votes(ir::Kernel& kernel);

/// Turns each access outside global memory into accesses to the cells of an array, whose index is then the first
/// operand, and each atomic that the device lacks into a loop.
void legalize_memory(ir::Kernel& kernel, const Target& target);

/// Computes those indices without dividing, where the addresses are known to be aligned.
void scale_indices(ir::Kernel& kernel);

/// Avoids what drivers are known to get wrong.
void work_around_driver(ir::Kernel& kernel, const Target& target);

/// Gives `Space::shared` to each barrier that need not order global memory.
void narrow_barriers(ir::Kernel& kernel);

/// Gives each loop one way back, an `Exit::repeat`, and one block through which it is left.
void shape_loops(ir::Kernel& kernel);

/// Nests the blocks as SPIR-V demands, without copying any. Takes shaped loops.
void structure(ir::Kernel& kernel);

}  // namespace gantry::ptx::passes

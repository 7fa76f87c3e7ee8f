#pragma once

#include "ptx/ir/ir.hpp"
#include "ptx/ptx.hpp"

// In the order in which ptx.cpp runs them.
namespace gantry::ptx::passes {

/// Propagates constants, removes what is dead, joins blocks that follow each other, and leaves the blocks sorted.
void simplify(ir::Kernel& kernel);
void remove_dead_code(ir::Kernel& kernel);

/// Makes a loop that polls memory let the block's other threads run, since one of them may be what it waits for.
void yield_in_spins(ir::Kernel& kernel);

/// Decides where the parameters lie and how threads are numbered, and resolves the built-in values that depend on it.
Layout bind_launch(ir::Kernel& kernel, const Target& target, const Shape& shape);

/// Gives each generic access its space where that can be told, and otherwise a choice by the address's tag.
void resolve_spaces(ir::Kernel& kernel);

/// Older kernels exchange values within a warp through volatile shared memory alone. Where a warp is not a subgroup,
/// this has all threads make each such access before any makes the next.
void keep_volatile_in_step(ir::Kernel& kernel);

/// Whether every barrier and warp operation is sure to find its threads together when the kernel runs as it is.
bool converges(ir::Kernel kernel, bool subgroups);

/// Rewrites a kernel that may not, so that all threads meet at one place and resolve their operations there.
void add_rendezvous(ir::Kernel& kernel, bool subgroups);

/// Each leaves only warp operations that Vulkan has: those of subgroups, or none.
void warps_on_subgroups(ir::Kernel& kernel);
void warps_in_lockstep(ir::Kernel& kernel);

/// Leaves only plain barriers.
void expand_block_votes(ir::Kernel& kernel);

/// Turns each access outside global memory into accesses to the cells of an array, whose index is then the first
/// operand, and each atomic that the device lacks into a loop.
void legalize_memory(ir::Kernel& kernel, const Target& target);

/// Avoids what drivers are known to get wrong.
void work_around_driver(ir::Kernel& kernel, const Target& target);

/// Gives each loop one way back, an `Exit::repeat`, and one block through which it is left.
void shape_loops(ir::Kernel& kernel);

/// Nests the blocks as SPIR-V demands, without copying any. Takes shaped loops.
void structure(ir::Kernel& kernel);

}  // namespace gantry::ptx::passes

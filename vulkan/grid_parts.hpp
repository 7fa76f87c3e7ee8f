#pragma once

#include <cstdint>

#include "vulkan/spirv.hpp"

// Vulkan guarantees only 65,535 groups along x, so a longer grid is launched in parts.
namespace gantry::vulkan {

/// Pushed after the parameters, for each part.
struct GridPart {
  std::uint32_t first_block;
  /// How many of the grid's blocks along x are in other parts.
  std::uint32_t other_blocks;
};

/// The kernel alone, with `GridPart` appended to its push constants and added to the built-in variables that it reads,
/// so that each part sees the ids and the size of the whole grid.
Words for_grid_parts(const Words& module, const Interface& interface, std::uint32_t block_width);

}  // namespace gantry::vulkan

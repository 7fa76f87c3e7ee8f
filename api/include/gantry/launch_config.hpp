#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <gantry/dim3.hpp>
#include <gantry/error.hpp>

namespace gantry {

struct LaunchConfig {
  /// Blocks along each axis. A grid with none does nothing.
  Dim3 grid{};
  Dim3 block{};
  /// Dynamic shared memory for each block.
  std::size_t shared_bytes = 0;
  /// Has all blocks resident at once, so that they may wait for each other. Needs `Feature::cooperative_launch`.
  bool cooperative = false;
  /// Blocks that run together, and may use each other's shared memory. It divides the grid. The default leaves it to
  /// the kernel's `__cluster_dims__`, if it has any. Needs `Feature::cluster_launch`.
  Dim3 cluster{};
  /// May start once every block of the stream's previous kernel has called `cudaTriggerProgrammaticLaunchCompletion`.
  /// It must call `cudaGridDependencySynchronize` before it reads what that writes, or writes any buffer, since memory
  /// that the stream has just allocated may still be that kernel's. Needs `Feature::dependent_launch`.
  bool dependent = false;
  /// Set by `cover`: the least number of threads along each axis. The launch then works out `grid`, and `block` too
  /// unless that is changed from the zeros that `cover` gives it.
  std::optional<std::array<std::uint64_t, 3>> threads{};
  /// Where this was written, for errors. A launch has no last argument to carry it.
  Location location = Location::current();
};

/// At least one thread for each point of the extents, in blocks of a size that keeps the device full. The grid is
/// rounded up, so the kernel must check its bounds.
template <detail::Integer X, detail::Integer Y = int, detail::Integer Z = int>
constexpr LaunchConfig cover(X x, Y y = 1, Z z = 1, Location where = Location::current()) {
  using detail::checked_extent;
  return {.block = {0, 0, 0},
          .threads = {{checked_extent<std::uint64_t>(x), checked_extent<std::uint64_t>(y),
                       checked_extent<std::uint64_t>(z)}},
          .location = where};
}

}  // namespace gantry

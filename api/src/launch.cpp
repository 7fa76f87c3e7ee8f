#include <algorithm>
#include <array>
#include <cstring>

#include <gantry/stream.hpp>

#include "api/src/module_state.hpp"
#include "api/src/stream_state.hpp"
#include "base/arithmetic.hpp"

namespace gantry {

using namespace detail;

namespace {

using Extents = std::array<std::uint64_t, 3>;

Extents extents(const Dim3& size) noexcept { return {size.x, size.y, size.z}; }

bool within(const Dim3& size, const Dim3& most) noexcept {
  return size.x <= most.x && size.y <= most.y && size.z <= most.z;
}

/// A warp's width along x first, for coalescing; then y and z as far as the work reaches; and the rest along x again.
Dim3 block_for(const KernelState& kernel, const Extents& threads) {
  const std::uint64_t wanted = kernel.kernel->info().suggested_block_threads;
  const Extents most = extents(kernel.max_block);
  Extents block = extents(kernel.min_block);
  std::uint64_t total = block[0] * block[1] * block[2];
  const auto grow = [&](std::size_t axis, std::uint64_t until) {
    for (; block[axis] < until && 2 * block[axis] <= most[axis] && 2 * total <= wanted; total *= 2) block[axis] *= 2;
  };
  grow(0, std::min<std::uint64_t>(threads[0], 32));
  grow(1, threads[1]);
  grow(2, threads[2]);
  grow(0, wanted);
  return {block[0], block[1], block[2]};
}

[[noreturn]] void refuse_grid(const KernelState& kernel, const Extents& grid) {
  fail(ErrorCode::limit_exceeded, "launch of '", kernel.name, "' has a grid of ", grid[0], 'x', grid[1], 'x', grid[2],
       " blocks, but ", kernel.device->label, " allows ", kernel.max_grid, "; let each thread do more");
}

[[noreturn]] void refuse_block(const KernelState& kernel, const Dim3& block) {
  const std::string asked = text::join("launch of '", kernel.name, "' has blocks of ", block, " threads");
  if (!within({}, block)) fail(ErrorCode::invalid_argument, asked, "; each axis needs at least 1");
  const Extents fixed = extents(kernel.kernel->info().fixed_block);
  for (std::size_t axis = 0; axis < fixed.size(); ++axis) {
    if (fixed[axis] == 0 || fixed[axis] == extents(block)[axis]) continue;
    fail(ErrorCode::invalid_argument, asked, ", but the kernel declares ", fixed[axis], " along ", "xyz"[axis]);
  }
  fail(ErrorCode::limit_exceeded, asked, ", but on ", kernel.device->label, " the kernel allows ", kernel.max_block,
       " and ", kernel.max_block_threads, " in all; use smaller blocks");
}

[[noreturn]] void refuse_shared(const KernelState& kernel, std::size_t dynamic_bytes) {
  const std::size_t static_bytes = kernel.kernel->info().static_shared_bytes;
  fail(ErrorCode::limit_exceeded, "launch of '", kernel.name, "' needs ", dynamic_bytes, " bytes of shared memory",
       static_bytes != 0 ? text::join(" beside its static ", static_bytes) : "", ", but ", kernel.device->label,
       " allows ", kernel.device->properties.limits.max_shared_bytes, "; use a smaller tile");
}

void cover_threads(const KernelState& kernel, const Extents& threads, backend::Launch& launch) {
  if (launch.block == Dim3(0, 0, 0)) launch.block = block_for(kernel, threads);
  if (!within({}, launch.block)) refuse_block(kernel, launch.block);
  const Extents grid{divide_up(threads[0], launch.block.x), divide_up(threads[1], launch.block.y),
                     divide_up(threads[2], launch.block.z)};
  if (std::ranges::max(grid) > UINT32_MAX && std::ranges::min(grid) != 0) refuse_grid(kernel, grid);
  launch.grid = std::ranges::min(grid) == 0 ? Dim3(0) : Dim3(grid[0], grid[1], grid[2]);
}

void validate(const KernelState& kernel, const backend::Launch& launch) {
  const Dim3& block = launch.block;
  if (!within(launch.grid, kernel.max_grid)) [[unlikely]]
    refuse_grid(kernel, extents(launch.grid));
  if (!within(kernel.min_block, block) || !within(block, kernel.max_block) ||
      std::uint64_t{block.x} * block.y * block.z > kernel.max_block_threads) [[unlikely]] {
    refuse_block(kernel, block);
  }
  if (launch.shared_bytes > kernel.max_dynamic_shared_bytes) [[unlikely]]
    refuse_shared(kernel, launch.shared_bytes);
  if (launch.cooperative) kernel.device->require_feature(Feature::cooperative_launch, "a cooperative launch");
}

[[gnu::noinline]] void retain(Retained& capture, const std::shared_ptr<const KernelState>& kernel, void* const* values,
                              std::span<DeviceState* const> devices) {
  capture.add(kernel);
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (devices[i] == nullptr) continue;
    const void* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), values[i], sizeof pointer);
    capture.add(devices[i]->ledger, Pool::device, pointer);
  }
}

}  // namespace

void StreamRef::launch_untyped(const KernelBase& kernel, const LaunchConfig& config, void* const* values,
                               std::span<DeviceState* const> devices) const {
  enter(config.location, [&] {
    StreamState& stream = usable(state_);
    const KernelState& state = require(Access::state(kernel), "kernel");
    stream.device().require_own(state.device, "kernel");
    for (const DeviceState* owner : devices) stream.device().require_own(owner, "memory");

    backend::Launch launch{*state.kernel, config.grid, config.block, config.shared_bytes, config.cooperative, values};
    if (config.threads) cover_threads(state, *config.threads, launch);
    if (!within({}, launch.grid)) return;
    validate(state, launch);

    stream.enqueue([&](backend::Stream& target, Retained* capture) {
      if (capture != nullptr) [[unlikely]]
        retain(*capture, Access::state(kernel), values, devices);
      return target.launch(launch);
    });
  });
}

}  // namespace gantry

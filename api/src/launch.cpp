#include <algorithm>
#include <array>
#include <cstring>
#include <memory_resource>
#include <vector>

#include <gantry/stream.hpp>

#include "api/src/module_state.hpp"
#include "api/src/peers.hpp"
#include "api/src/stream_state.hpp"
#include "api/src/texture_state.hpp"
#include "base/arithmetic.hpp"

namespace gantry {

using namespace detail;

namespace {

using Extents = std::array<std::uint64_t, 3>;

Extents extents(const Dim3& size) noexcept { return {size.x, size.y, size.z}; }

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
  fail(ErrorCode::limit_exceeded, "launch of '", kernel.symbol.name, "' has a grid of ", grid[0], 'x', grid[1], 'x',
       grid[2], " blocks, but ", kernel.device->label, " allows ", kernel.max_grid, "; let each thread do more");
}

[[noreturn]] void refuse_block(const KernelState& kernel, const Dim3& block) {
  const std::string asked = text::join("launch of '", kernel.symbol.name, "' has blocks of ", block, " threads");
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
  fail(ErrorCode::limit_exceeded, "launch of '", kernel.symbol.name, "' needs ", dynamic_bytes,
       " bytes of shared memory", static_bytes != 0 ? text::join(" beside its static ", static_bytes) : "", ", but ",
       kernel.device->label, " allows ", kernel.device->properties.limits.max_shared_bytes, "; use a smaller tile");
}

Dim3 cluster_of(const KernelState& kernel, const backend::Launch& launch) noexcept {
  return !launch.has_cluster() && kernel.fixed_cluster.x != 0 ? kernel.fixed_cluster : launch.cluster;
}

void cover_threads(const KernelState& kernel, const Extents& threads, backend::Launch& launch) {
  if (launch.block == Dim3(0, 0, 0)) launch.block = block_for(kernel, threads);
  if (!within({}, launch.block)) refuse_block(kernel, launch.block);
  Extents grid{divide_up(threads[0], launch.block.x), divide_up(threads[1], launch.block.y),
               divide_up(threads[2], launch.block.z)};
  if (const Dim3 cluster = cluster_of(kernel, launch);
      cluster != Dim3() && within({}, cluster) && std::ranges::max(grid) <= UINT32_MAX) [[unlikely]]
    grid = {round_up(grid[0], cluster.x), round_up(grid[1], cluster.y), round_up(grid[2], cluster.z)};
  if (std::ranges::max(grid) > UINT32_MAX && std::ranges::min(grid) != 0) refuse_grid(kernel, grid);
  launch.grid = std::ranges::min(grid) == 0 ? Dim3(0) : Dim3(grid[0], grid[1], grid[2]);
}

void validate_cluster(const KernelState& kernel, const backend::Launch& launch) {
  const Dim3 cluster = cluster_of(kernel, launch);
  const Dim3& grid = launch.grid;
  const auto refuse = [&](ErrorCode code, const auto&... reason) {
    fail(code, "launch of '", kernel.symbol.name, "' has clusters of ", cluster, " blocks", reason...);
  };
  kernel.device->require_feature(Feature::cluster_launch, "a launch in clusters");
  if (volume(cluster) == 0) refuse(ErrorCode::invalid_argument, "; each axis needs at least 1");
  if (kernel.fixed_cluster.x != 0 && cluster != kernel.fixed_cluster)
    refuse(ErrorCode::invalid_argument, ", but the kernel declares ", kernel.fixed_cluster);
  if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0)
    refuse(ErrorCode::invalid_argument, ", which must divide its grid of ", grid);
  if (const std::uint32_t most = max_cluster_blocks(kernel, launch.block, launch.shared_bytes); volume(cluster) > most)
    refuse(ErrorCode::limit_exceeded, ", but ", kernel.device->label, " allows ", most, " such blocks in one");
}

void validate_cooperation(const KernelState& kernel, const backend::Launch& launch) {
  const DeviceState& device = *kernel.device;
  device.require_feature(Feature::cooperative_launch, "a cooperative launch");
  const Dim3& block = launch.block;
  const Dim3 cluster = cluster_of(kernel, launch);
  const std::uint64_t asked = volume(launch.grid);
  const std::uint64_t resident = cluster != Dim3()
                                     ? volume(cluster) * active_clusters(kernel, cluster, block, launch.shared_bytes)
                                     : std::uint64_t{device.properties.multiprocessors.count} *
                                           active_blocks(kernel, block.x * block.y * block.z, launch.shared_bytes);
  if (asked <= resident) return;
  fail(ErrorCode::limit_exceeded, "a cooperative launch of '", kernel.symbol.name, "' has ", asked, " blocks, but ",
       device.label, " holds ", resident, " such blocks at once; take the grid from suggest_launch, and let it loop");
}

void validate_dependence(const KernelState& kernel) {
  kernel.device->require_feature(Feature::dependent_launch, "a dependent launch");
  if (kernel.kernel->info().may_be_dependent) return;
  fail(ErrorCode::unsupported, "a dependent_launch of '", kernel.symbol.name,
       "' could not wait for the kernel before it; compile it for compute capability 9.0 or later");
}

[[gnu::noinline]] void validate_rare(const KernelState& kernel, const backend::Launch& launch) {
  if (launch.has_cluster() || kernel.fixed_cluster.x != 0) validate_cluster(kernel, launch);
  if (launch.cooperative) validate_cooperation(kernel, launch);
  if (launch.dependent) validate_dependence(kernel);
}

void validate(const KernelState& kernel, const backend::Launch& launch) {
  if (!within(launch.grid, kernel.max_grid)) [[unlikely]]
    refuse_grid(kernel, extents(launch.grid));
  if (!kernel.allows(launch.block)) [[unlikely]]
    refuse_block(kernel, launch.block);
  if (launch.shared_bytes > kernel.max_dynamic_shared_bytes) [[unlikely]]
    refuse_shared(kernel, launch.shared_bytes);
  if (!launch.is_plain() || kernel.fixed_cluster.x != 0) [[unlikely]]
    validate_rare(kernel, launch);
}

void check_arguments(const KernelState& kernel, std::span<const ParameterType> given) {
  if (std::ranges::equal(kernel.parameters, given, plainly_fits)) return;
  if (const auto mismatch = find_mismatch(kernel.symbol, kernel.kernel->info().parameters, given)) {
    fail(ErrorCode::signature_mismatch, "the arguments of a launch of '", kernel.symbol.name,
         "' make a signature that does not fit it: ", *mismatch);
  }
}

backend::Address address_in(const void* argument) noexcept {
  backend::Address address = 0;
  std::memcpy(&address, argument, sizeof address);
  return address;
}

[[gnu::noinline]] void fill_in(NodeRecord& node, const std::shared_ptr<const KernelState>& kernel,
                               const backend::Launch& launch, std::span<DeviceState* const> devices,
                               const SharedTexture* const* textures) {
  node.manner = {launch.cooperative, launch.dependent, cluster_of(*kernel, launch)};
  node.kernel = kernel.get();
  node.grid = launch.grid;
  node.block = launch.block;
  node.retained.add(kernel);
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (devices[i] != nullptr) node.retained.add(*devices[i], address_in(launch.arguments[i]));
    if (textures != nullptr && textures[i] != nullptr) node.retained.add(*textures[i]);
  }
}

void check_textures(const DeviceState& device, std::span<const SharedTexture* const> textures) {
  for (const SharedTexture* texture : textures) {
    if (texture != nullptr) device.require_own(&require(*texture, "texture").device, "texture");
  }
}

}  // namespace

void StreamRef::launch_untyped(const KernelBase& kernel, const LaunchConfig& config, std::size_t count,
                               void* const* values, DeviceState* const* devices, const std::size_t* view_bytes,
                               const SharedTexture* const* textures) const {
  enter(config.location, [&] {
    StreamState& stream = usable(state_);
    const KernelState& state = require(Access::state(kernel), "kernel");
    stream.device().require_own(state.device, "kernel");
    for (std::size_t i = 0; i < count; ++i) {
      if (devices[i] != nullptr && devices[i] != &stream.device()) [[unlikely]]
        admit_or_refuse(stream.device(), *devices[i], address_in(values[i]));
    }
    if (textures != nullptr) check_textures(stream.device(), {textures, count});

    backend::Launch launch{*state.kernel,      config.grid,      config.block,   config.shared_bytes, values,
                           config.cooperative, config.dependent, config.cluster, view_bytes};
    if (config.threads) cover_threads(state, *config.threads, launch);
    if (!within({}, launch.grid)) return;
    validate(state, launch);

    stream.enqueue([&](backend::Stream& target, NodeRecord* node) {
      if (node != nullptr) [[unlikely]]
        fill_in(*node, Access::state(kernel), launch, {devices, count}, textures);
      return stream.watched(
          [&] { return Work{.kind = Work::Kind::kernel, .symbol = state.symbol.mangled, .launch = &launch}; },
          [&] { return target.launch(launch); });
    });
  });
}

void StreamRef::launch(const UntypedKernel& kernel, const LaunchConfig& config,
                       std::span<const KernelArgument> arguments) const {
  // Enough for all but the rarest kernel, so that a launch does not allocate.
  std::array<std::byte, 2048> room;
  std::pmr::monotonic_buffer_resource stack(room.data(), room.size());
  std::pmr::vector<void*> values(arguments.size(), &stack);
  std::pmr::vector<DeviceState*> devices(arguments.size(), &stack);
  std::pmr::vector<std::size_t> view_bytes(arguments.size(), &stack);
  std::pmr::vector<const SharedTexture*> textures(arguments.size(), &stack);
  enter(nullptr, config.location, [&] {
    const KernelState& state = require(Access::state(kernel), "kernel");
    std::pmr::vector<ParameterType> types(arguments.size(), &stack);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto& argument = Access::state(arguments[i]);
      values[i] = const_cast<char*>(argument.bytes.data());
      devices[i] = argument.device;
      view_bytes[i] = argument.view_bytes;
      textures[i] = argument.is_texture ? &argument.texture : nullptr;
      types[i] = argument.type;
      // Bytes may stand for anything of their size, a pointer too.
      if (argument.is_raw && i < state.parameters.size()) types[i].value.kind = state.parameters[i].value.kind;
    }
    check_arguments(state, types);
  });
  launch_untyped(kernel, config, values.size(), values.data(), devices.data(), view_bytes.data(), textures.data());
}

void StreamRef::launch(const UntypedKernel& kernel, const LaunchConfig& config,
                       std::initializer_list<KernelArgument> arguments) const {
  launch(kernel, config, std::span(arguments));
}

}  // namespace gantry

#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <gantry/dim3.hpp>
#include <gantry/export.hpp>

namespace gantry {

/// What a device may lack. Using a feature that is absent throws `ErrorCode::unsupported` with its name.
enum class Feature {
  address_mode_per_axis,      ///< A texture's `AddressModes` may differ.
  capture_into_graph,         ///< `Graph::capture`.
  cluster_launch,             ///< `LaunchConfig::cluster`. NVIDIA's GPUs have it from compute capability 9.0.
  concurrent_unified_access,  ///< The host may use unified memory while kernels run.
  context_control,            ///< Primary and current contexts, and their limits; see <gantry/context.hpp>.
  cooperative_launch,         ///< `LaunchConfig::cooperative`: all blocks are resident at once.
  dependent_launch,           ///< `LaunchConfig::dependent`. NVIDIA's GPUs have it from compute capability 9.0.
  double_precision,           ///< Kernels may compute with `double`.
  driver_pools,               ///< `DriverPool`.
  dynamic_parallelism,        ///< `ModuleOptions::dynamic_parallelism`: kernels may launch kernels.
  event_sharing,              ///< `EventOptions::shareable`.
  event_timing,               ///< `Event::elapsed_since`.
  external_memory,            ///< `import_memory`.
  external_semaphores,        ///< `import_semaphore`, and `SemaphoreOptions::shareable`.
  hardware_metrics,           ///< `profiler::measure`.
  host_registration,          ///< `Device::register_host`.
  jit_options,                ///< `JitOptions`.
  kernel_loops,               ///< Kernels may loop. Off on a driver that was caught ending long loops early.
  kernel_reflection,  ///< Kernels can be listed, so they are found by source name and their signatures are checked.
  linking,            ///< `Device::link`.
  managed_memory,     ///< The driver moves unified memory to its user. Without this, it is mapped memory of the host.
  memory_sharing,     ///< `AllocationOptions::shareable`.
  mipmaps,            ///< `TextureArrayOptions::levels`.
  native_attributes,  ///< The vendor's header has the driver's attributes of devices and pointers.
  native_objects,     ///< Other code's streams, events, modules, graphs and memory; default and blocking streams.
  occupancy,          ///< `Kernel::active_blocks` and `Kernel::occupancy`.
  pc_sampling,        ///< `profiler::sample`.
  /// The backend's devices use each other's events, and pinned and unified memory. `Device::can_access` tells of the
  /// rest.
  peer_access,
  semaphores,         ///< `Device::create_semaphore`.
  separate_contexts,  ///< `create_context`.
  textures,           ///< `TextureArray`, `Texture` and `Surface`.
  virtual_memory,     ///< `AddressRange` and `PhysicalMemory`.
};

/// What a module can be made from.
enum class ModuleFormat {
  automatic,
  cuda,  ///< CUDA C++, for every backend.
  ptx,
  cubin,
  fatbin,
  hip,             ///< HIP C++, with the warps of the hardware.
  code_object,     ///< Machine code for one AMD architecture.
  offload_bundle,  ///< Code objects for several, as `hipcc --genco` writes them.
  glsl,
  spirv,
  bundle,   ///< Gantry's own, for several backends.
  object,   ///< The host's object file with device code in it, as `nvcc -dc` writes it. For the linker only.
  library,  ///< An archive of those. For the linker only.
  bitcode,  ///< LLVM's, for one AMD architecture, as `hipcc -fgpu-rdc` makes it. For the linker only.
};

enum class DeviceKind { discrete, integrated, software, other };

GANTRY_API std::string_view name(Feature feature) noexcept;
GANTRY_API std::string_view name(ModuleFormat format) noexcept;
GANTRY_API std::string_view name(DeviceKind kind) noexcept;

GANTRY_API std::span<const Feature> all_features() noexcept;
/// Without `ModuleFormat::automatic`.
GANTRY_API std::span<const ModuleFormat> all_module_formats() noexcept;

/// The same bytes under every backend that drives the device.
struct Uuid {
  std::array<std::uint8_t, 16> bytes{};

  friend bool operator==(const Uuid&, const Uuid&) noexcept = default;
};

/// In the 8-4-4-4-12 form.
GANTRY_API std::string to_string(const Uuid& uuid);

struct ComputeCapability {
  int major = 0;
  int minor = 0;

  friend auto operator<=>(const ComputeCapability&, const ComputeCapability&) noexcept = default;
};

/// As in CUDA, 0 is the default and a smaller number is more urgent, so `highest <= lowest`.
struct PriorityRange {
  int lowest = 0;
  int highest = 0;
};

/// A figure is 0 where the backend does not reveal it.
struct Multiprocessors {
  std::uint32_t count = 0;
  std::uint32_t max_threads = 0;
  std::uint32_t max_blocks = 0;
  std::uint32_t registers = 0;
  std::size_t shared_bytes = 0;
};

struct DeviceLimits {
  Dim3 max_grid{};
  Dim3 max_block{};
  std::uint32_t max_block_threads = 0;
  /// Static and dynamic together, for one block.
  std::size_t max_shared_bytes = 0;
  std::size_t max_parameter_bytes = 0;
  std::size_t max_allocation_bytes = 0;
};

struct DeviceProperties {
  std::string name{};
  Uuid uuid{};
  DeviceKind kind = DeviceKind::other;
  /// What a compiler targets: "sm_90", "gfx90a:sramecc+:xnack-", "vulkan1.3".
  std::string architecture{};
  /// 0.0 but on NVIDIA's driver for CUDA.
  ComputeCapability compute_capability{};
  /// The name and version of the driver behind this device.
  std::string driver{};
  /// Lanes in a warp of a CUDA C++ kernel.
  std::uint32_t warp_size = 32;
  /// Lanes in the hardware's own warp, which is a HIP C++ kernel's warp and a GLSL kernel's subgroup.
  std::uint32_t native_warp_size = 0;
  std::size_t memory_bytes = 0;
  Multiprocessors multiprocessors{};
  DeviceLimits limits{};
};

/// What a compiled kernel takes and allows. A figure is absent where the backend does not reveal it.
struct KernelAttributes {
  std::uint32_t max_block_threads = 0;
  /// Nonzero on each axis along which the kernel allows one size only.
  Dim3 fixed_block{0, 0, 0};
  std::size_t static_shared_bytes = 0;
  /// A launch may ask for this much, with no opting in.
  std::size_t max_dynamic_shared_bytes = 0;
  /// For each thread, as is the next.
  std::optional<std::uint32_t> registers{};
  std::optional<std::size_t> local_bytes{};
  /// Of its module's `__constant__` variables.
  std::optional<std::size_t> constant_bytes{};
  /// The architectures that its PTX and its machine code were made for.
  std::optional<ComputeCapability> ptx_version{};
  std::optional<ComputeCapability> binary_version{};
  /// Nonzero if the kernel declares its `__cluster_dims__`.
  Dim3 fixed_cluster{0, 0, 0};
};

/// As the driver sees it: what Gantry's pools hold counts as used.
struct MemoryInfo {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
};

}  // namespace gantry

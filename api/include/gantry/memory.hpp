#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace gantry {

class DriverPool;

enum class MemoryKind {
  device,
  /// The host's, page-locked and mapped. Kernels reach it over the bus.
  pinned,
  /// For both the host and kernels. Its pages move to their user with `Feature::managed_memory`; otherwise it is as
  /// pinned memory is.
  unified,
};

struct AllocationOptions {
  /// By default, what `GANTRY_DEFAULT_MEMORY` names, or else device memory.
  std::optional<MemoryKind> kind{};
  /// False gives the buffer an allocation of its own, which goes back to the driver once it is out of use.
  bool pooled = true;
  /// For pinned memory that the host only writes. It may cross the bus faster, but the host reads it very slowly.
  bool write_combined = false;
  /// For unified memory that is to start with `Attachment::host`.
  bool attached_to_host = false;
  /// For device memory that other processes are to open; see `Buffer::share`. It is not pooled. Needs
  /// `Feature::memory_sharing`.
  bool shareable = false;
  /// Takes device memory from this pool in place of Gantry's. The buffer may outlive it.
  const DriverPool* driver_pool = nullptr;
};

/// Sizes are after rounding up to 512 bytes.
struct PoolStatistics {
  /// Held by buffers and graphs.
  std::size_t used_bytes = 0;
  /// Released, but not yet known to be out of use on every stream.
  std::size_t pending_bytes = 0;
  /// Taken from the driver: the two above, and what is cached.
  std::size_t reserved_bytes = 0;
  /// Since the device was opened, or since `Device::reset_pool_peaks`.
  std::size_t peak_used_bytes = 0;
  std::size_t peak_reserved_bytes = 0;
};

struct PoolOptions {
  /// The most that the pool reserves. An allocation that needs more fails with `ErrorCode::out_of_memory`.
  std::size_t limit_bytes = SIZE_MAX;
  /// While the pool reserves more than this, a wait that leaves the device's streams idle frees what is cached.
  std::size_t release_threshold_bytes = SIZE_MAX;

  friend bool operator==(const PoolOptions&, const PoolOptions&) noexcept = default;
};

/// The defaults are the drivers'.
struct DriverPoolOptions {
  /// While the pool reserves more than this, a wait frees what is cached.
  std::size_t release_threshold_bytes = 0;
  // How one stream may get what another has freed. They matter to other code that uses the pool.
  bool reuse_after_events = true;
  bool reuse_when_done = true;
  bool reuse_by_waiting = true;

  friend bool operator==(const DriverPoolOptions&, const DriverPoolOptions&) noexcept = default;
};

}  // namespace gantry

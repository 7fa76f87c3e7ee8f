#pragma once

#include <cstddef>

#include <gantry/detail/memory.hpp>
#include <gantry/memory.hpp>

#include "api/src/device_state.hpp"
#include "api/src/ledger.hpp"

namespace gantry::detail {

/// Where a block comes from.
struct Source {
  Pool pool;
  backend::Placement placement;
  /// Otherwise it has a segment of its own, which is freed instead of reused.
  bool pooled = true;
  bool shareable = false;
  backend::DriverPool* driver_pool = nullptr;
};

Pool pool_of(MemoryKind kind);

/// A block of at least `bytes`, which is not 0: cached, else reclaimed, else new. It is ready on every stream, or
/// in order on the given one.
Block* allocate_block(DeviceState& device, const Source& source, std::size_t bytes, Timeline* ordered_on = nullptr);

/// Enters memory that the driver has given in some other way, as one block. The segment has that, and its size.
Block* adopt(DeviceState& device, Pool pool, std::unique_ptr<Segment> segment);

Allocation allocate(DeviceState& device, const AllocationOptions& options, std::size_t count, std::size_t size,
                    Timeline* ordered_on = nullptr);

/// Drops a reference. After the last, the block waits for every stream that may use it, of whichever device.
void release_later(Block* block) noexcept;

}  // namespace gantry::detail

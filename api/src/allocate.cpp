#include "api/src/allocate.hpp"

#include <algorithm>

#include "api/src/reclaim.hpp"
#include "base/arithmetic.hpp"

namespace gantry::detail {
namespace {

/// Takes a new segment from the driver. Null, with the driver's word in `refusal`, if it is out of memory.
Block* grow(DeviceState& device, Pool pool, std::size_t bytes, std::size_t segment_size, ErrorDetails& refusal) {
  auto segment = std::make_unique<Segment>();
  const auto placement = pool == Pool::device ? backend::Placement::device : backend::Placement::pinned;
  const backend::Status status = device.driver->allocate(placement, segment_size, segment->memory);
  if (!status.ok() && status.failure().code == ErrorCode::out_of_memory) {
    refusal = std::move(status.failure());
    return nullptr;
  }
  device.check(status);
  segment->address = segment->memory->address();
  segment->host = segment->memory->host_pointer();
  segment->size = std::max(segment_size, bytes);
  segment->device = &device;
  return device.ledger.add(pool, std::move(segment), bytes);
}

[[noreturn]] void report_exhaustion(DeviceState& device, Pool pool, std::size_t asked, ErrorDetails refusal) {
  const PoolStatistics held = device.ledger.statistics(pool);
  refusal.message = text::join("out of ", pool == Pool::device ? "device" : "pinned", " memory on ", device.label, ": ",
                               asked, " bytes were asked for, while Gantry holds ", held.reserved_bytes, ", of which ",
                               held.used_bytes, " are in use");
  if (MemoryInfo info; pool == Pool::device && device.driver->memory_info(info).ok()) {
    refusal.message += text::join("; the driver has ", info.free_bytes, " free of ", info.total_bytes);
  }
  throw Error(std::move(refusal));
}

[[gnu::noinline]] Block* allocate_uncached(DeviceState& device, Pool pool, std::size_t asked, Timeline* ordered_on) {
  const std::size_t bytes = round_up(asked, backend::alignment);
  // Without pooling the driver gets the exact size, so that a memory checker sees the smallest overrun.
  const std::size_t least = device.ledger.caches(pool) ? bytes : asked;
  const std::size_t most = device.properties.limits.max_allocation_bytes / backend::alignment * backend::alignment;
  const std::size_t roomy =
      device.ledger.caches(pool) ? std::clamp(Heap::segment_size_for(bytes), least, std::max(least, most)) : least;
  ErrorDetails refusal;
  const auto attempt = [&](Frees frees, std::size_t segment_size) {
    reclaim(device, frees);
    Block* block = device.ledger.take(pool, bytes, ordered_on);
    if (block != nullptr) return block;
    if (frees != Frees::now && device.ledger.is_bloated(pool, segment_size)) {
      // A loose fit is better than a loop that frees and allocates again on every turn.
      if (Block* loose = device.ledger.take(pool, bytes, ordered_on, Fit::any)) return loose;
      reclaim(device, Frees::now);
    }
    block = grow(device, pool, bytes, segment_size, refusal);
    return block != nullptr || frees != Frees::now ? block : device.ledger.take(pool, bytes, ordered_on, Fit::any);
  };

  if (Block* block = attempt(Frees::when_cheap, roomy)) return block;
  if (Block* block = attempt(Frees::now, least)) return block;
  // Pending releases, graphs among them, are all that is left to give back.
  if (device.ledger.has_pending() || device.ledger.statistics(pool).pending_bytes != 0) {
    wait_for_all(device);
    if (Block* block = attempt(Frees::now, least)) return block;
  }
  report_exhaustion(device, pool, asked, std::move(refusal));
}

}  // namespace

Block* allocate_block(DeviceState& device, Pool pool, std::size_t bytes, Timeline* ordered_on) {
  Block* block = device.ledger.take(pool, round_up(bytes, backend::alignment), ordered_on);
  return block != nullptr ? block : allocate_uncached(device, pool, bytes, ordered_on);
}

Allocation allocate(DeviceState& device, Pool pool, std::size_t count, std::size_t size, Timeline* ordered_on) {
  if (count == 0) return {&device, nullptr, nullptr};
  const std::size_t most = device.properties.limits.max_allocation_bytes;
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > most) {
    fail(ErrorCode::limit_exceeded, "an allocation of ", count, " elements of ", size, " bytes was asked for, but ",
         device.label, " allows ", most, " bytes in one; split it into several buffers");
  }
  Block* block = allocate_block(device, pool, bytes, ordered_on);
  return {&device, block->pointer(), Owner<Block>(block)};
}

void Release::operator()(Block* block) const noexcept {
  if (is_running()) block->segment->device->ledger.release(block);
}

void throw_bad_subspan(std::size_t offset, std::size_t count, std::size_t size, Location where) {
  const std::string length = count == std::dynamic_extent ? "" : text::join(count, " elements at ");
  throw Error({ErrorCode::invalid_argument,
               text::join("a part of ", length, "offset ", offset, " does not lie inside ", size, " elements")},
              where);
}

void check_cast(const void* data, std::size_t bytes, std::size_t size, std::size_t alignment, Location where) {
  const std::size_t misalignment = reinterpret_cast<std::uintptr_t>(data) % alignment;
  if (bytes % size == 0 && misalignment == 0) return;
  throw Error({ErrorCode::invalid_argument,
               text::join(bytes, " bytes that start ", misalignment, " past a multiple of ", alignment,
                          " cannot be viewed as elements of size ", size, " and alignment ", alignment)},
              where);
}

}  // namespace gantry::detail

#include "api/src/allocate.hpp"

#include <algorithm>

#include <gantry/driver_pool.hpp>

#include "api/src/driver_pool_state.hpp"
#include "api/src/peers.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/registration.hpp"
#include "base/arithmetic.hpp"

namespace gantry::detail {
namespace {

backend::Status ask_driver(DeviceState& device, const Source& source, std::size_t bytes, Segment& segment) {
  if (source.driver_pool != nullptr) return source.driver_pool->allocate(bytes, segment.memory);
  if (source.placement == backend::Placement::device) segment.audience = Audience::peers;
  if (!source.shareable) return device.driver->allocate(source.placement, bytes, segment.memory);
  segment.ticket = std::make_unique<backend::Ticket>();
  return device.driver->memory_sharing()->allocate(bytes, segment.memory, *segment.ticket);
}

/// Takes a new segment from the driver. Null, with the reason in `refusal`, if it or the pool is out of memory.
Block* grow(DeviceState& device, const Source& source, std::size_t bytes, std::size_t segment_size,
            ErrorDetails& refusal) {
  auto segment = std::make_unique<Segment>();
  segment->size = std::max(segment_size, bytes);
  segment->pooled = source.pooled;
  segment->device = &device;
  if (!device.ledger.claim(source.pool, segment->size)) {
    refusal = {ErrorCode::out_of_memory};
    return nullptr;
  }
  const backend::Status status = ask_driver(device, source, segment_size, *segment);
  if (status.ok()) return device.ledger.add(source.pool, std::move(segment), bytes);
  device.ledger.drop_claim(source.pool, segment->size);
  if (status.failure().code != ErrorCode::out_of_memory) device.check(status);
  refusal = std::move(status.failure());
  return nullptr;
}

[[noreturn]] void report_exhaustion(DeviceState& device, Pool pool, std::size_t asked, ErrorDetails refusal) {
  const PoolStatistics held = device.ledger.statistics(pool);
  const bool on_device = pool == Pool::device || pool == Pool::drivers;
  const char* const kind = on_device ? "device" : pool == Pool::unified ? "unified" : "pinned";
  refusal.message = text::join("out of ", kind, " memory on ", device.label, ": ", asked,
                               " bytes were asked for, while Gantry holds ", held.reserved_bytes, ", of which ",
                               held.used_bytes, " are in use");
  if (const std::size_t limit = device.ledger.options(pool).limit_bytes; limit != PoolOptions().limit_bytes)
    refusal.message += text::join("; the pool's limit is ", limit);
  if (MemoryInfo info; on_device && device.driver->memory_info(info).ok()) {
    refusal.message += text::join("; the driver has ", info.free_bytes, " free of ", info.total_bytes);
  }
  throw Error(std::move(refusal));
}

[[gnu::noinline]] Block* allocate_uncached(DeviceState& device, const Source& source, std::size_t asked,
                                           Timeline* ordered_on) {
  const Pool pool = source.pool;
  const std::size_t bytes = round_up(asked, granule);
  // Without pooling the driver gets the exact size, so that a memory checker sees the smallest overrun.
  const std::size_t least = source.pooled ? bytes : asked;
  // Under a limit, one segment leaves room for the other tiers' segments.
  const std::size_t most =
      std::min(device.properties.limits.max_allocation_bytes, device.ledger.room(pool) / 4) / granule * granule;
  const std::size_t roomy =
      source.pooled ? std::clamp(device.ledger.segment_size_for(pool, bytes), least, std::max(least, most)) : least;
  const auto take = [&](Fit fit) { return source.pooled ? device.ledger.take(pool, bytes, ordered_on, fit) : nullptr; };
  ErrorDetails refusal;
  const auto attempt = [&](Frees frees, std::size_t segment_size) {
    reclaim(device, frees);
    Block* block = take(Fit::snug);
    if (block != nullptr) return block;
    if (frees != Frees::now && device.ledger.is_bloated(pool, segment_size)) {
      // A loose fit is better than a loop that frees and allocates again on every turn.
      if (Block* loose = take(Fit::any)) return loose;
      reclaim(device, Frees::now);
    }
    block = grow(device, source, bytes, segment_size, refusal);
    return block != nullptr || frees != Frees::now ? block : take(Fit::any);
  };

  if (Block* block = attempt(Frees::when_cheap, roomy)) return block;
  if (Block* block = attempt(Frees::now, least)) return block;
  // Pending releases, graphs and the program's clean-ups among them, are all that is left to give back.
  if (device.ledger.has_pending() || device.ledger.statistics(pool).pending_bytes != 0 || device.guests.any() ||
      device.due_cleanups.any()) {
    wait_for_guests(device);
    wait_for_all(device);
    give_back_all(device);
    if (Block* block = attempt(Frees::now, least)) return block;
  }
  report_exhaustion(device, pool, asked, std::move(refusal));
}

[[gnu::noinline]] Source rare_source(const DeviceState& device, const AllocationOptions& options) {
  if (options.kind.value_or(MemoryKind::device) != MemoryKind::device)
    fail(ErrorCode::invalid_argument, "only device memory can be shareable, or come from a driver's pool");
  if (options.driver_pool == nullptr) {
    device.require_feature(Feature::memory_sharing, "shareable memory");
    return {Pool::device, backend::Placement::device, false, true};
  }
  if (options.shareable) fail(ErrorCode::invalid_argument, "memory from a driver's pool cannot be shareable");
  const DriverPoolState& pool = require(Access::state(*options.driver_pool), "driver's pool");
  device.require_own(&pool.device, "driver's pool");
  return {Pool::drivers, backend::Placement::device, false, false, pool.pool.get()};
}

bool is_rare(const AllocationOptions& options) noexcept { return options.shareable || options.driver_pool != nullptr; }

Source source_for(const DeviceState& device, MemoryKind kind, const AllocationOptions& options) {
  using backend::Placement;
  if (options.write_combined && options.kind != MemoryKind::pinned)
    fail(ErrorCode::invalid_argument, "only pinned memory can be write-combined; ask for that kind");
  if (options.attached_to_host && options.kind != MemoryKind::unified)
    fail(ErrorCode::invalid_argument, "only unified memory can be attached to the host; ask for that kind");
  if (is_rare(options)) [[unlikely]]
    return rare_source(device, options);
  const bool pooled = options.pooled && device.settings.pooling;
  if (kind == MemoryKind::device) return {Pool::device, Placement::device, pooled};
  if (options.write_combined) return {Pool::pinned, Placement::write_combined, false};
  // Advice and attachments would outlive a pooled block, and reach its neighbours.
  if (kind == MemoryKind::unified && device.driver->managed_memory() != nullptr)
    return {Pool::unified, options.attached_to_host ? Placement::managed_on_host : Placement::managed, false};
  return {pool_of(kind), Placement::pinned, pooled};
}

}  // namespace

Pool pool_of(MemoryKind kind) {
  return kind == MemoryKind::pinned ? Pool::pinned : kind == MemoryKind::unified ? Pool::unified : Pool::device;
}

Block* allocate_block(DeviceState& device, const Source& source, std::size_t bytes, Timeline* ordered_on) {
  // The host may touch any other memory at once, so only this kind is reused in a stream's order.
  if (source.pool != Pool::device) ordered_on = nullptr;
  Block* block = source.pooled ? device.ledger.take(source.pool, round_up(bytes, granule), ordered_on) : nullptr;
  return block != nullptr ? block : allocate_uncached(device, source, bytes, ordered_on);
}

Block* adopt(DeviceState& device, Pool pool, std::unique_ptr<Segment> segment) {
  const std::size_t bytes = segment->size;
  segment->pooled = false;
  segment->device = &device;
  device.ledger.claim(pool, bytes);
  return device.ledger.add(pool, std::move(segment), bytes);
}

Allocation allocate(DeviceState& device, const AllocationOptions& options, std::size_t count, std::size_t size,
                    Timeline* ordered_on) {
  const MemoryKind kind = options.kind.value_or(is_rare(options) ? MemoryKind::device : device.settings.default_memory);
  const Source source = source_for(device, kind, options);
  if (count == 0) return {&device, nullptr, nullptr, kind, {}};
  const std::size_t most = device.properties.limits.max_allocation_bytes;
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > most) {
    fail(ErrorCode::limit_exceeded, "an allocation of ", count, " elements of ", size, " bytes was asked for, but ",
         device.label, " allows ", most, " bytes in one; split it into several buffers");
  }
  Block* block = allocate_block(device, source, bytes, ordered_on);
  return {&device, block->pointer(), block->host(), kind, Owner<Block>(block)};
}

void release_later(Block* block) noexcept {
  DeviceState& device = *block->segment->device;
  if (device.guests.any()) [[unlikely]]
    leave_with_guests(block);
  device.ledger.release(block);
  if (device.has_ended()) [[unlikely]]
    write_off(device);
}

void Release::operator()(Block* block) const noexcept {
  if (!is_running()) return;
  if (block->segment->is_borrowed) [[unlikely]] {
    unregister(block);
  } else {
    release_later(block);
  }
}

}  // namespace gantry::detail

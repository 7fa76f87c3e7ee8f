#include <gantry/device.hpp>

#include "api/src/allocate.hpp"
#include "api/src/backend.hpp"
#include "api/src/fill.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/stream_state.hpp"
#include "api/src/texture_copy.hpp"
#include "api/src/transfer.hpp"

namespace gantry {

using namespace detail;

namespace {

/// For work that belongs to no stream of the caller's.
template <class Enqueue>
void do_and_wait(DeviceState& device, bool after_streams, const Enqueue& enqueue) {
  if (after_streams) {
    refuse_own_capture(device);
    wait_for_streams(device);
  }
  StreamState& stream = device.utility_stream();
  enqueue(stream);
  stream.synchronize();
}

}  // namespace

const std::string& Device::backend() const { return require(state_, "device").backend.name(); }

int Device::index() const { return require(state_, "device").index; }

const std::string& Device::id() const { return require(state_, "device").id; }

const DeviceProperties& Device::properties() const { return require(state_, "device").properties; }

bool Device::supports(Feature feature) const { return require(state_, "device").supports(feature); }

PriorityRange Device::priority_range() const { return require(state_, "device").driver->capabilities().priorities; }

MemoryInfo Device::memory_info(Location where) const {
  return enter(where, [&] {
    DeviceState& device = usable(state_);
    MemoryInfo info;
    device.check(device.driver->memory_info(info));
    return info;
  });
}

Stream Device::create_stream(const StreamOptions& options, Location where) const {
  return enter(where, [&] {
    reclaim_if_pending(usable(state_));
    return StreamState::create(*state_, options);
  });
}

Allocation Device::allocate_untyped(const AllocationOptions& options, std::size_t count, std::size_t size,
                                    Location where) const {
  return enter(where, [&] { return detail::allocate(usable(state_), options, count, size); });
}

Allocation Device::allocate_pinned_untyped(AllocationOptions options, std::size_t count, std::size_t size,
                                           Location where) const {
  if (options.kind.value_or(MemoryKind::pinned) != MemoryKind::pinned)
    throw Error({ErrorCode::invalid_argument, "a PinnedBuffer cannot be of another kind; use allocate"}, where);
  options.kind = MemoryKind::pinned;
  return allocate_untyped(options, count, size, where);
}

void Device::copy_and_wait(const Range& from, const Range& to, std::size_t size, bool after_streams,
                           Location where) const {
  enter("Device::copy", where, [&] {
    do_and_wait(usable(state_), after_streams, [&](StreamState& stream) { detail::copy(stream, from, to, size); });
  });
}

void Device::copy_texels_and_wait(const Elements& elements, const TextureRegion& region, bool to_array,
                                  bool after_streams, Location where) const {
  enter("Device::copy", where, [&] {
    do_and_wait(usable(state_), after_streams,
                [&](StreamState& stream) { copy_texels(stream, elements, region, to_array); });
  });
}

void Device::copy(const TextureRegion& from, const TextureRegion& to, Location where) const {
  enter(where, [&] { do_and_wait(usable(state_), true, [&](StreamState& stream) { copy_texels(stream, from, to); }); });
}

void Device::fill_and_wait(const Range& to, std::span<const std::byte> value, Location where) const {
  enter("Device::fill", where,
        [&] { do_and_wait(usable(state_), true, [&](StreamState& stream) { detail::fill(stream, to, value); }); });
}

void Device::synchronize(std::optional<WaitMode> mode, Location where) const {
  if (state_ != nullptr && state_->is_past_waiting()) return;
  enter(where, [&] {
    DeviceState& device = usable(state_);
    refuse_own_capture(device);
    wait_for_all(device, mode);
    reclaim_if_pending(device);
  });
}

void Device::set_wait_mode(WaitMode mode) const { require(state_, "device").wait_mode = mode; }

WaitMode Device::wait_mode() const { return require(state_, "device").wait_mode; }

PoolStatistics Device::pool_statistics(MemoryKind kind, Location where) const {
  return enter(where, [&] {
    Ledger& ledger = require(state_, "device").ledger;
    ledger.sweep();
    return ledger.statistics(pool_of(kind));
  });
}

void Device::reset_pool_peaks(MemoryKind kind, Location where) const {
  enter(where, [&] { require(state_, "device").ledger.reset_peaks(pool_of(kind)); });
}

PoolOptions Device::pool_options(MemoryKind kind, Location where) const {
  return enter(where, [&] { return require(state_, "device").ledger.options(pool_of(kind)); });
}

void Device::set_pool_options(const PoolOptions& options, MemoryKind kind, Location where) const {
  enter(where, [&] {
    DeviceState& device = usable(state_);
    const Pool pool = pool_of(kind);
    if (device.ledger.statistics(pool).reserved_bytes > options.limit_bytes)
      detail::reclaim(device, Frees::now, {pool, options.limit_bytes});
    device.ledger.set_options(pool, options);
  });
}

void Device::trim(Location where) const {
  enter(where, [&] { detail::reclaim(usable(state_), Frees::now); });
}

void Device::trim(MemoryKind kind, std::size_t reserved_bytes, Location where) const {
  enter(where, [&] { detail::reclaim(usable(state_), Frees::now, {pool_of(kind), reserved_bytes}); });
}

}  // namespace gantry

#include <gantry/device.hpp>

#include "api/src/allocate.hpp"
#include "api/src/backend.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/stream_state.hpp"
#include "api/src/transfer.hpp"

namespace gantry {

using namespace detail;

namespace {

Pool pool_of(MemoryKind kind) { return kind == MemoryKind::pinned ? Pool::pinned : Pool::device; }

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
    return StreamState::create(*state_, options.priority);
  });
}

Allocation Device::allocate_untyped(MemoryKind kind, std::size_t count, std::size_t size, Location where) const {
  return enter(where, [&] { return detail::allocate(usable(state_), pool_of(kind), count, size); });
}

void Device::copy_and_wait(const Range& from, const Range& to, std::size_t size, Location where) const {
  enter(where, [&] {
    StreamState& stream = usable(state_).utility_stream();
    copy(stream, from, to, size);
    stream.synchronize();
  });
}

void Device::synchronize(Location where) const {
  if (state_ != nullptr && state_->is_past_waiting()) return;
  enter(where, [&] {
    DeviceState& device = usable(state_);
    if (device.captures.this_thread_captures()) {
      fail(ErrorCode::capture_failed, "waiting for ", device.label,
           " is not possible while this thread is capturing on it; do it outside the capture");
    }
    wait_for_all(device);
    reclaim_if_pending(device);
  });
}

PoolStatistics Device::pool_statistics(MemoryKind kind, Location where) const {
  return enter(where, [&] {
    Ledger& ledger = require(state_, "device").ledger;
    ledger.sweep();
    return ledger.statistics(pool_of(kind));
  });
}

void Device::trim(Location where) const {
  enter(where, [&] { reclaim(usable(state_), Frees::now); });
}

}  // namespace gantry

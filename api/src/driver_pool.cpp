#include <gantry/driver_pool.hpp>

#include "api/src/driver_pool_state.hpp"
#include "api/src/native.hpp"
#include "api/src/reclaim.hpp"

namespace gantry {

using namespace detail;
using enum backend::PoolAttribute;

namespace {

DriverPool open_pool(DeviceState* state, bool is_default, Location where) {
  return enter("open driver pool", where, [&] {
    DeviceState& device = usable(state);
    device.require_feature(Feature::driver_pools, "a pool of the driver's");
    reclaim_if_pending(device);
    auto pool = std::make_unique<DriverPoolState>(device);
    with_room(device, [&] { return device.driver->driver_pools()->open_pool(is_default, pool->pool); });
    return Access::make<DriverPool>(Owner<DriverPoolState>(pool.release()));
  });
}

DriverPoolState& usable_pool(const DriverPool& pool) {
  DriverPoolState& state = require(Access::state(pool), "driver's pool");
  state.device.require_healthy();
  return state;
}

/// The driver has then heard of the buffers that are known to be out of use.
DriverPoolState& settled(const DriverPool& pool) {
  DriverPoolState& state = usable_pool(pool);
  reclaim_if_pending(state.device);
  return state;
}

std::uint64_t read(DriverPoolState& state, backend::PoolAttribute attribute) {
  std::uint64_t value = 0;
  state.device.check(state.pool->read(attribute, value));
  return value;
}

void write(DriverPoolState& state, backend::PoolAttribute attribute, std::uint64_t value) {
  state.device.check(state.pool->write(attribute, value));
}

}  // namespace

void Release::operator()(DriverPoolState* pool) const noexcept { defer(pool); }

DriverPool Device::default_driver_pool(Location where) const { return open_pool(state_, true, where); }

DriverPool Device::create_driver_pool(const DriverPoolOptions& options, Location where) const {
  DriverPool pool = open_pool(state_, false, where);
  pool.set_options(options, where);
  return pool;
}

Device DriverPool::device() const noexcept { return Device(state_ ? &state_->device : nullptr); }

PoolStatistics DriverPool::statistics(Location where) const {
  return enter(where, [&]() -> PoolStatistics {
    DriverPoolState& state = settled(*this);
    return {read(state, used), 0, read(state, reserved), read(state, peak_used), read(state, peak_reserved)};
  });
}

void DriverPool::reset_peaks(Location where) const {
  enter(where, [&] {
    DriverPoolState& state = settled(*this);
    write(state, peak_used, 0);
    write(state, peak_reserved, 0);
  });
}

DriverPoolOptions DriverPool::options(Location where) const {
  return enter(where, [&]() -> DriverPoolOptions {
    DriverPoolState& state = usable_pool(*this);
    return {read(state, release_threshold), read(state, reuse_after_events) != 0, read(state, reuse_when_done) != 0,
            read(state, reuse_by_waiting) != 0};
  });
}

void DriverPool::set_options(const DriverPoolOptions& options, Location where) const {
  enter(where, [&] {
    DriverPoolState& state = usable_pool(*this);
    write(state, release_threshold, options.release_threshold_bytes);
    write(state, reuse_after_events, options.reuse_after_events ? 1 : 0);
    write(state, reuse_when_done, options.reuse_when_done ? 1 : 0);
    write(state, reuse_by_waiting, options.reuse_by_waiting ? 1 : 0);
  });
}

void DriverPool::trim(std::size_t kept_bytes, Location where) const {
  enter(where, [&] {
    DriverPoolState& state = settled(*this);
    state.device.check(state.pool->trim(kept_bytes));
  });
}

DriverPool detail::wrap_pool(Device device, const Foreign& pool) {
  return enter(pool.where, [&] {
    backend::NativeObjects& objects = objects_for(Access::state(device), pool, "pool");
    DeviceState& owner = *Access::state(device);
    owner.require_feature(Feature::driver_pools, "wrapping a pool");
    reclaim_if_pending(owner);
    auto state = std::make_unique<DriverPoolState>(owner);
    with_room(owner, [&] { return objects.wrap_pool(pool.handle, state->pool); });
    take_over_if_owned(owner, *state->pool, pool);
    return Access::make<DriverPool>(Owner<DriverPoolState>(state.release()));
  });
}

std::uint64_t detail::native_of(const DriverPool& pool, const Asking& asking) {
  return enter(asking.where, [&] {
    const DriverPoolState& state = usable_pool(pool);
    return handle_of(state.device, state.pool.get(), asking);
  });
}

}  // namespace gantry

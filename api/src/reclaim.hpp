#pragma once

#include "api/src/device_state.hpp"
#include "api/src/ledger.hpp"

// The half of deferred release that talks to the driver. The ledger is the other half.
namespace gantry::detail {

/// Asks the streams how far they are, without waiting, and recycles or destroys what they have passed.
void reclaim(DeviceState& device, Frees frees = Frees::when_cheap);

inline void reclaim_if_pending(DeviceState& device) {
  if (device.ledger.has_pending()) reclaim(device);
}

/// Waits for every stream, and for the whole device unless that would break a capture.
void wait_for_all(DeviceState& device);

/// For the destructor of a public object.
template <class State>
void defer(State* state) noexcept {
  if (is_running()) state->device.ledger.release(state);
}

}  // namespace gantry::detail

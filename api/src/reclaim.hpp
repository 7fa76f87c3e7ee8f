#pragma once

#include <functional>
#include <optional>

#include "api/src/device_state.hpp"
#include "api/src/ledger.hpp"

// The half of deferred release that talks to the driver. The ledger is the other half.
namespace gantry::detail {

/// Asks the streams how far they are, without waiting, and recycles or destroys what they have passed.
void reclaim(DeviceState& device, Frees frees = Frees::when_cheap, const Trim& trim = {});

inline void reclaim_if_pending(DeviceState& device) {
  if (device.ledger.has_pending()) reclaim(device);
}

/// All that can be had without a wait for the streams: it runs the blocking clean-ups too.
void give_back_all(DeviceState& device);

/// For a device that runs nothing more: destroys all that has been released.
void write_off(DeviceState& device) noexcept;

/// For calls that may wait for the whole device. Does nothing while Gantry, or other code on a stream that it knows, is
/// capturing.
void unless_any_capture(DeviceState& device, const std::function<void()>& action);

/// Whether the failure is for want of memory. If so, the pools have given back what they could.
bool made_room(DeviceState& device, const backend::Status& failure);

/// Makes a call of the backend, and once more if memory had to be freed for it. Throws its failure.
template <class Call>
void with_room(DeviceState& device, const Call& call) {
  for (bool first = true;; first = false) {
    const backend::Status status = call();
    if (status.ok()) [[likely]]
      return;
    if (!first || !made_room(device, status)) device.check(status);
  }
}

/// For exit: learns what has finished, without waiting, and stops the device.
void stop(DeviceState& device) noexcept;

/// Waits for every stream, and for the whole device unless that would break a capture.
void wait_for_all(DeviceState& device, std::optional<WaitMode> mode = {});
/// The same, but for the whole device only if a stream's work can be waited for in no other way. False if
/// a capture kept it from some of that work.
bool wait_for_streams(DeviceState& device);
/// For each other device that may use this one's memory. One that has faulted uses none, and reports that by itself.
void for_each_guest(DeviceState& device, const std::function<void(DeviceState&)>& action);
/// `wait_for_streams` of each.
bool wait_for_guests(DeviceState& device);
/// Refuses while this thread is capturing on the device, since the wait would never include that work.
void refuse_own_capture(const DeviceState& device);
/// `wait_for_streams`, which throws where a capture is in the way.
void wait_outside_capture(DeviceState& device);

/// For the destructor of a public object.
template <class State>
void defer(State* state) noexcept {
  if (!is_running()) return;
  DeviceState& device = state->device;
  device.ledger.release(state);
  if (device.has_ended()) [[unlikely]]
    write_off(device);
}

}  // namespace gantry::detail

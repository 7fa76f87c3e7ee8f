#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "api/src/device_state.hpp"

// One device's use of another's memory and events.
namespace gantry::detail {

/// Whether they are of one backend that has `Feature::peer_access`.
bool are_related(const DeviceState& one, const DeviceState& other) noexcept;
/// The other open devices that are.
std::vector<DeviceState*> relatives_of(const DeviceState& device);

/// Whether the user's streams may use the owner's memory at that address. If so, its release waits for them.
bool admit(DeviceState& user, DeviceState& owner, backend::Address address);
void admit_or_refuse(DeviceState& user, DeviceState& owner, backend::Address address);

/// Null stands for memory that has no device.
inline void require_reachable(DeviceState& user, DeviceState* owner, backend::Address address) {
  if (owner != &user && owner != nullptr) [[unlikely]]
    admit_or_refuse(user, *owner, address);
}

/// As `Ledger::find_pinned`, in the memory of any device that admits the user to it.
std::optional<backend::Address> find_pinned(DeviceState& user, const void* start, std::size_t bytes);

/// Has each busy guest of the block's device hold a reference, until its streams have passed what they have now.
void leave_with_guests(Block* block) noexcept;

}  // namespace gantry::detail

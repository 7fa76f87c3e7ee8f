#include "api/src/peers.hpp"

#include <new>

#include <gantry/device.hpp>

#include "api/src/backend.hpp"
#include "api/src/reclaim.hpp"

namespace gantry {

using namespace detail;

namespace {

class Hold final : public Deferred {
 public:
  explicit Hold(Block* block) noexcept : block_(block) { ledger().add_reference(block); }
  ~Hold() override {
    DeviceState& owner = *block_->segment->device;
    owner.ledger.release(block_);
    if (owner.has_ended()) write_off(owner);
  }

 private:
  Ledger& ledger() const noexcept { return block_->segment->device->ledger; }

  Block* block_;
};

Audience audience_of(const DeviceState& owner, backend::Address address) {
  if (const std::optional<Audience> audience = owner.ledger.audience_of(address)) return *audience;
  // Memory from elsewhere is taken for plain device memory.
  return owner.owners.find(address) ? Audience::own_device : Audience::peers;
}

bool can_access(DeviceState& device, const DeviceState& peer) {
  bool can = &device == &peer;
  if (!can && are_related(device, peer)) device.check(device.driver->peers()->can_access(peer.index, can));
  return can;
}

}  // namespace

bool detail::are_related(const DeviceState& one, const DeviceState& other) noexcept {
  return &one.backend == &other.backend && !one.is_ending() && !other.is_ending() && one.driver->peers() != nullptr &&
         other.driver->peers() != nullptr;
}

std::vector<DeviceState*> detail::relatives_of(const DeviceState& device) {
  if (!device.backend.has_several_open()) return {};
  std::vector<DeviceState*> devices = device.backend.open_devices();
  std::erase_if(devices, [&](const DeviceState* other) { return other == &device || !are_related(device, *other); });
  return devices;
}

bool detail::admit(DeviceState& user, DeviceState& owner, backend::Address address) {
  if (!are_related(user, owner)) return false;
  if (address == 0) return true;
  const Audience audience = audience_of(owner, address);
  if (audience != Audience::backend) return audience == Audience::peers && owner.guests.is_peer(user);
  owner.guests.add(user);
  return true;
}

void detail::admit_or_refuse(DeviceState& user, DeviceState& owner, backend::Address address) {
  if (admit(user, owner, address)) return;
  owner.require_not_ended();
  const bool is_for_peers = are_related(user, owner) && audience_of(owner, address) == Audience::peers;
  fail(ErrorCode::invalid_argument, "the memory belongs to ", owner.label, ", but is used on ", user.label, "; ",
       is_for_peers ? "call enable_peer_access, or " : "", "copy it over with StreamRef::send");
}

std::optional<backend::Address> detail::find_pinned(DeviceState& user, const void* start, std::size_t bytes) {
  if (const auto address = user.ledger.find_pinned(start, bytes)) return address;
  for (DeviceState* owner : relatives_of(user)) {
    if (const auto address = owner->ledger.find_pinned(start, bytes); address && admit(user, *owner, *address))
      return address;
  }
  return std::nullopt;
}

void detail::leave_with_guests(Block* block) noexcept {
  DeviceState& owner = *block->segment->device;
  const Audience audience = block->segment->audience;
  if (audience == Audience::own_device) return;
  try {
    for (const Guests::Guest* guest = owner.guests.first(); guest != nullptr; guest = guest->next) {
      Ledger& ledger = guest->device.ledger;
      if (guest->device.is_ending()) continue;
      if ((guest->is_peer || audience == Audience::backend) && !ledger.is_settled()) ledger.release(new Hold(block));
    }
  } catch (const std::bad_alloc&) {
    owner.ledger.add_reference(block);  // A destructor's one safe course is to leak.
  }
}

bool Device::can_access(Device peer, Location where) const {
  return enter(where, [&] { return gantry::can_access(usable(state_), require(peer.state_, "peer")); });
}

void Device::enable_peer_access(Device peer, Location where) const {
  enter(where, [&] {
    DeviceState& device = usable(state_);
    DeviceState& other = usable(peer.state_);
    if (&device == &other) return;
    device.require_feature(Feature::peer_access, "access to another device");
    if (!gantry::can_access(device, other)) {
      fail(ErrorCode::unsupported, device.label, " has no peer_access to ", other.label,
           "; copy between them with StreamRef::send");
    }
    device.check(device.driver->peers()->set_access(other.index, true));
    other.guests.add(device).is_peer = true;
  });
}

void Device::disable_peer_access(Device peer, Location where) const {
  enter(where, [&] {
    DeviceState& device = usable(state_);
    DeviceState& other = require(peer.state_, "peer");
    if (!other.guests.is_peer(device)) return;
    wait_outside_capture(device);
    if (!other.is_ending()) device.check(device.driver->peers()->set_access(other.index, false));
    other.guests.add(device).is_peer = false;
  });
}

}  // namespace gantry

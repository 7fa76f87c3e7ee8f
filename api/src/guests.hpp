#pragma once

#include <atomic>
#include <mutex>

namespace gantry::detail {

struct DeviceState;

/// The other devices whose streams may use a device's memory: that which the host maps, or as peers all of it. The list
/// only grows, and lasts as long as the process, so it is read without a lock.
class Guests {
 public:
  struct Guest {
    DeviceState& device;
    Guest* const next;
    std::atomic<bool> is_peer{false};
  };

  Guest* first() const noexcept { return first_.load(); }
  bool any() const noexcept { return first() != nullptr; }

  Guest& add(DeviceState& device) {
    if (Guest* known = find(device)) return *known;
    const std::lock_guard lock(mutex_);
    if (find(device) == nullptr) first_ = new Guest{device, first()};
    return *find(device);
  }

  bool is_peer(const DeviceState& device) const noexcept {
    const Guest* guest = find(device);
    return guest != nullptr && guest->is_peer;
  }

 private:
  Guest* find(const DeviceState& device) const noexcept {
    Guest* guest = first();
    while (guest != nullptr && &guest->device != &device) guest = guest->next;
    return guest;
  }

  std::atomic<Guest*> first_{nullptr};
  std::mutex mutex_;
};

}  // namespace gantry::detail

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "api/src/device_state.hpp"
#include "api/src/peers.hpp"
#include "api/src/reclaim.hpp"

namespace gantry::detail {

/// What a graph, or one of its nodes, keeps alive. It may go while launches are pending, since each thing in it defers
/// its own release.
class Retained {
 public:
  /// The buffer, module or address range that holds this byte, on the device or a relative.
  /// Memory from elsewhere is passed over.
  void add(DeviceState& device, backend::Address byte) {
    if (add_own(device, byte)) return;
    for (DeviceState* other : relatives_of(device)) add_own(*other, byte);
  }

  /// One of Gantry's.
  void add(std::shared_ptr<const void> object) {
    const std::lock_guard lock(mutex_);
    objects_.insert(std::move(object));
  }

  void add_host_object(DeviceState& device, std::shared_ptr<const void> object) {
    add(std::shared_ptr<HostObject>(new HostObject(device, std::move(object)), &defer<HostObject>));
  }

 private:
  struct HostObject : Deferred {
    HostObject(DeviceState& owner, std::shared_ptr<const void> held) : device(owner), object(std::move(held)) {}

    DeviceState& device;
    std::shared_ptr<const void> object;
  };

  bool add_own(DeviceState& device, backend::Address byte) {
    Owner<Block> block(device.ledger.share(byte));
    if (Block* key = block.get()) {
      const std::lock_guard lock(mutex_);
      blocks_.try_emplace(key, std::move(block));
      return true;
    }
    const std::shared_ptr<const void> owner = device.owners.find(byte);
    if (owner) add(owner);
    return owner != nullptr;
  }

  std::mutex mutex_;
  std::map<Block*, Owner<Block>> blocks_;
  std::set<std::shared_ptr<const void>, std::owner_less<>> objects_;
};

}  // namespace gantry::detail

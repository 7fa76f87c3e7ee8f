#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>

#include "api/src/device_state.hpp"
#include "api/src/peers.hpp"

namespace gantry::detail {

/// What a graph and its executables keep alive.
class Retained {
 public:
  /// The buffer, module or address range that holds this byte, on the device or a relative.
  /// Memory from elsewhere is passed over.
  void add(DeviceState& device, backend::Address byte) {
    if (add_own(device, byte)) return;
    for (DeviceState* other : relatives_of(device)) add_own(*other, byte);
  }

  void add(std::shared_ptr<const void> object) {
    const std::lock_guard lock(mutex_);
    objects_.insert(std::move(object));
  }

  /// Counts the program's graph and executables, which go before this does.
  void add_owner() noexcept { ++owners_; }

  /// Registered memory goes with the last of them, since the program may then free it.
  void drop_owner() noexcept {
    if (--owners_ == 0) std::erase_if(blocks_, [](const auto& entry) { return entry.first->segment->is_registered; });
  }

 private:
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

  std::atomic<std::size_t> owners_{1};
  std::mutex mutex_;
  std::unordered_map<Block*, Owner<Block>> blocks_;
  std::set<std::shared_ptr<const void>, std::owner_less<>> objects_;
};

}  // namespace gantry::detail

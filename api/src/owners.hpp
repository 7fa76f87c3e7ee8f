#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "backends/contract/module.hpp"

namespace gantry::detail {

/// Who has the memory that is in no buffer: a module's variable that the device has given a view of, or an address
/// range. So a graph can keep the owner behind an address.
class Owners {
 public:
  void add(backend::Address start, std::size_t bytes, const std::shared_ptr<const void>& owner) {
    const std::lock_guard lock(mutex_);
    if (const auto known = by_start_.find(start); known != by_start_.end() && !known->second.owner.expired()) return;
    std::erase_if(by_start_, [](const auto& entry) { return entry.second.owner.expired(); });
    by_start_.insert_or_assign(start, Entry{bytes, owner});
  }

  /// Null if the byte is in none.
  std::shared_ptr<const void> find(backend::Address byte) const {
    const std::lock_guard lock(mutex_);
    const auto after = by_start_.upper_bound(byte);
    if (after == by_start_.begin()) return nullptr;
    const auto& [start, entry] = *std::prev(after);
    return byte - start < entry.bytes ? entry.owner.lock() : nullptr;
  }

 private:
  struct Entry {
    std::size_t bytes;
    std::weak_ptr<const void> owner;
  };

  mutable std::mutex mutex_;
  std::map<backend::Address, Entry> by_start_;
};

}  // namespace gantry::detail

#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>

#include <gantry/detail/handles.hpp>

#include "api/src/ledger.hpp"

namespace gantry::detail {

/// What a graph and its executables keep alive.
class Retained {
 public:
  /// Memory that is not the pool's is passed over.
  void add(Ledger& ledger, Pool pool, const void* byte) {
    Owner<Block> block(ledger.share(pool, byte));
    const std::lock_guard lock(mutex_);
    if (Block* key = block.get()) blocks_.try_emplace(key, std::move(block));
  }

  void add(std::shared_ptr<const void> object) {
    const std::lock_guard lock(mutex_);
    objects_.insert(std::move(object));
  }

 private:
  std::mutex mutex_;
  std::unordered_map<Block*, Owner<Block>> blocks_;
  std::set<std::shared_ptr<const void>, std::owner_less<>> objects_;
};

}  // namespace gantry::detail

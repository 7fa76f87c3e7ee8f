#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "backends/contract/module.hpp"

namespace gantry::detail {

class StreamState;

struct StreamIdentity {
  backend::Handle handle = 0;
  std::uint64_t number = 0;
  /// Set if the handle means another stream on each thread.
  std::thread::id thread{};

  friend bool operator==(const StreamIdentity&, const StreamIdentity&) noexcept = default;
};

/// The states of streams whose wrappers have gone, for the next wrapper of each. So a program that borrows a stream on
/// every call has one stream in the ledger, and not one for each call that the device has yet to reach.
class BorrowedStreams {
 public:
  void put(const StreamIdentity& identity, std::shared_ptr<StreamState> stream) {
    const std::lock_guard lock(mutex_);
    kept_.emplace_back(identity, std::move(stream));
  }

  /// Null if there is none. Then it may destroy the oldest.
  std::shared_ptr<StreamState> take(const StreamIdentity& identity) {
    std::shared_ptr<StreamState> stream;
    const std::lock_guard lock(mutex_);
    auto found = std::ranges::find(kept_, identity, &Entry::first);
    const bool is_kept = found != kept_.end();
    if (!is_kept && kept_.size() < most_kept) return nullptr;
    if (!is_kept) found = kept_.begin();
    stream = std::move(found->second);
    kept_.erase(found);
    return is_kept ? stream : nullptr;
  }

  void clear() noexcept {
    std::vector<Entry> destroyed_after_unlocking;
    const std::lock_guard lock(mutex_);
    kept_.swap(destroyed_after_unlocking);
  }

 private:
  using Entry = std::pair<StreamIdentity, std::shared_ptr<StreamState>>;

  static constexpr std::size_t most_kept = 64;

  std::mutex mutex_;
  std::vector<Entry> kept_;
};

}  // namespace gantry::detail

#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "api/src/heap.hpp"
#include "base/arithmetic.hpp"

namespace gantry::detail {

/// How far a stream has got, counted in operations. Pending releases hold it, so it may outlive the stream.
struct Timeline {
  /// Raised after each operation is enqueued.
  std::atomic<std::uint64_t> submitted{0};
  /// Raised before. A callback can run, and destroy things, before the call that enqueues it has returned.
  std::atomic<std::uint64_t> begun{0};
  /// As far as is known.
  std::atomic<std::uint64_t> completed{0};
  /// The most that a release waits for.
  std::atomic<std::uint64_t> awaited{0};
  /// Other code knows the native handle, and may enqueue work that is not counted.
  std::atomic<bool> external{false};

  // Guarded by the ledger's lock.
  /// Its owner is gone, but it is still in the ledger.
  bool retired = false;
  /// Device memory that waits for this stream alone, which may therefore reuse it at once.
  FreeList reusable;
  /// Staging memory that this stream has yet to read. The host writes it, so it is not reused until then.
  FreeList staged;

  /// The count at which all work enqueued so far is done. Other code's work counts as one more operation.
  std::uint64_t now() noexcept {
    if (external.load(std::memory_order_relaxed)) ++submitted;
    return latest();
  }

  std::uint64_t latest() const noexcept {
    const std::uint64_t started = begun.load(std::memory_order_acquire);
    return std::max(started, submitted.load());
  }

  bool is_idle() const noexcept { return has_passed(latest()); }

  bool has_passed(std::uint64_t count) const noexcept { return completed.load() >= count; }

  void complete(std::uint64_t count) noexcept { raise_to(completed, count); }
};

}  // namespace gantry::detail

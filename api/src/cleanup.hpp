#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace gantry::detail {

struct DeviceState;

struct Cleanup {
  std::shared_ptr<void> closure;
  void (*invoke)(void*);
};

/// The program's blocking clean-ups that the streams have passed.
class DueCleanups {
 public:
  void add(Cleanup cleanup) {
    const std::lock_guard lock(mutex_);
    due_.push_back(std::move(cleanup));
  }

  std::vector<Cleanup> take() noexcept {
    const std::lock_guard lock(mutex_);
    return std::exchange(due_, {});
  }

  bool any() const noexcept {
    const std::lock_guard lock(mutex_);
    return !due_.empty();
  }

 private:
  mutable std::mutex mutex_;
  std::vector<Cleanup> due_;
};

/// Runs them, unless a capture is under way.
void run_due_cleanups(DeviceState& device);

}  // namespace gantry::detail

#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

#include <gantry/gantry.hpp>

namespace test {

/// Holds a stream at a host callback until it is opened or destroyed. It gives way by itself after a while, so that a
/// call which wrongly waits for the stream fails the test rather than hanging it.
class Gate {
 public:
  explicit Gate(gantry::StreamRef stream) {
    stream.add_callback([state = state_] {
      std::unique_lock lock(state->mutex);
      state->gave_way = !state->opened.wait_for(lock, std::chrono::seconds(15), [&] { return state->open; });
    });
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  /// Returns whether it held until now.
  bool open() {
    const std::lock_guard lock(state_->mutex);
    state_->open = true;
    state_->opened.notify_all();
    return !state_->gave_way;
  }

 private:
  struct State {
    std::mutex mutex;
    std::condition_variable opened;
    bool open = false;
    bool gave_way = false;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace test

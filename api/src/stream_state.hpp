#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include <gantry/stream.hpp>

#include "api/src/capture.hpp"
#include "api/src/device_state.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/timeline.hpp"
#include "backends/contract/stream.hpp"

namespace gantry::detail {

/// A backend's stream with the lock that orders its callers, its count of operations, and the markers that tell how
/// many of those are done. The ledger owns it.
class StreamState : public std::enable_shared_from_this<StreamState> {
 public:
  static Stream create(DeviceState& device, const StreamOptions& options);
  static Stream borrow(DeviceState& device, backend::Handle handle);
  static Stream adopt(DeviceState& device, backend::Handle handle);

  /// Only a borrowed one has an identity.
  StreamState(DeviceState& device, std::unique_ptr<backend::Stream> stream,
              std::optional<StreamIdentity> identity = {});

  DeviceState& device() const noexcept { return device_; }
  Timeline& timeline() const noexcept { return *timeline_; }
  /// Unique in the process.
  std::uint64_t number() const noexcept { return number_; }
  int priority() const noexcept { return stream_->priority(); }

  /// Runs `operation(stream, node)`, which returns the backend's status. `node` is null unless the operation is going
  /// into a graph.
  template <class Operation>
  void enqueue(const Operation& operation) {
    with_room(device_, [&] {
      const std::lock_guard lock(mutex_);
      if (capture_) [[unlikely]]
        return capture_->add_node(*stream_, operation);
      return counted([&] { return operation(*stream_, nullptr); });
    });
  }

  /// For an operation that cannot go into a graph. If nothing is `asked`, a capture leaves it out.
  template <class Operation>
  void enqueue_uncaptured(const char* asked, const Operation& operation) {
    with_room(device_, [&] {
      const std::lock_guard lock(mutex_);
      if (!capture_) [[likely]]
        return counted([&] { return operation(*stream_); });
      if (asked != nullptr) refuse_in_capture(asked);
      return backend::Status();
    });
  }

  /// Runs `operation(stream, taken)` if the stream is known to have no work, and returns `taken`.
  template <class Operation>
  bool enqueue_if_idle(const Operation& operation) {
    bool taken = false;
    const std::lock_guard lock(mutex_);
    if (capture_ || timeline_->external || !timeline_->is_idle()) return false;
    device_.check(counted([&] { return operation(*stream_, taken); }));
    return taken;
  }

  /// For an operation's call of the backend: shows it to the profiler, if there is one, as `describe()` gives it.
  template <class Describe, class Call>
  backend::Status watched(const Describe& describe, const Call& call) {
    if (Watcher* found = watcher(); found != nullptr) [[unlikely]]
      return show(*found, describe(), std::cref(call));
    return call();
  }

  bool query();
  void synchronize(std::optional<WaitMode> mode = {});
  /// From now on, other code may put work on it.
  backend::Handle expose(std::uint32_t part = 0);

  struct Ending {
    /// Unless the capture was into one.
    std::unique_ptr<backend::Graph> graph;
    std::vector<backend::Node> leaves;
    std::vector<backend::Node> leaves_of_forks;
  };

  void begin_capture(std::shared_ptr<Capture> capture, const backend::CaptureRequest& request);
  /// For all its streams, even if it fails.
  backend::Status end_capture(Ending& ending) noexcept;
  /// In a capture, the event is left alone, and the result has a point.
  CapturedRecord record(backend::Event& event);
  /// Joins that capture, if the stream is not in it.
  void follow(const CapturedRecord& record);
  /// Gantry's capture of this stream; null if there is none.
  std::shared_ptr<Capture> capture();
  CaptureInfo capture_info();
  /// Whether other code has begun a capture on the native handle.
  bool in_foreign_capture();
  /// Refuses in any capture.
  void require_uncaptured(const char* asked);
  [[noreturn]] static void refuse_in_capture(const char* asked);

  /// Finds out, without waiting, whether the stream has passed what releases wait for, and sets a marker if need be.
  /// Work that the backend is still gathering is left to it, unless it is to be `sent`.
  void advance(bool sent = false);
  /// Waits until the stream has passed `count`. If no marker can be set for it now, waits for the latest there is, and
  /// returns false.
  bool wait_for(std::uint64_t count, std::optional<WaitMode> mode = {});

  /// The owner is gone.
  void retire() noexcept;
  bool is_retired() const noexcept { return retired_; }
  /// It was borrowed, and its handle is no longer ours to touch, or means another stream on this thread.
  bool is_out_of_reach() const noexcept { return detached_ || is_of_other_thread(); }
  void require_own_thread() const {
    if (is_of_other_thread()) [[unlikely]]
      refuse_other_thread();
  }

 private:
  struct Marker {
    std::uint64_t count = 0;
    std::shared_ptr<backend::Event> event;
  };

  static Stream enrol(DeviceState& device, std::unique_ptr<backend::Stream> stream);
  bool is_of_other_thread() const noexcept { return home_ != std::thread::id() && home_ != std::this_thread::get_id(); }
  [[noreturn]] static void refuse_other_thread();

  // These need `mutex_`.
  template <class Call>
  backend::Status counted(const Call& call) {
    timeline_->begun.store(timeline_->submitted.load(std::memory_order_relaxed) + 1, std::memory_order_release);
    backend::Status status = call();
    ++timeline_->submitted;
    device_.calm.disturb();
    return status;
  }
  backend::Status show(Watcher& to, const Work& work, const std::function<backend::Status()>& call);
  CaptureInfo native_capture();
  void prepare_to_capture(const char* asked);
  void set_capture(std::shared_ptr<Capture> capture) noexcept;
  bool can_mark();
  using Recording = backend::Status (backend::Stream::*)(backend::Event&) noexcept;
  void mark(Recording how = &backend::Stream::record);

  void poll_markers();
  /// For a new wrapper. Returns how many there have been before it.
  unsigned attach();
  void detach();
  void give_back() noexcept;

  DeviceState& device_;
  const std::shared_ptr<Timeline> timeline_ = std::make_shared<Timeline>();
  const std::unique_ptr<backend::Stream> stream_;
  /// Set if it is that thread's default stream.
  const std::thread::id home_;
  const std::uint64_t number_;

  /// Held while the driver enqueues, which may block; so no destructor takes it, but a borrowed stream's.
  std::mutex mutex_;
  std::shared_ptr<Capture> capture_;
  std::atomic<bool> capturing_{false};

  std::mutex markers_mutex_;
  std::deque<Marker> markers_;
  std::atomic<std::uint64_t> marked_{0};

  const std::optional<StreamIdentity> identity_;
  // Of its latest wrapper.
  CaptureInfo borrowed_in_;
  unsigned wrappers_ = 0;
  /// Other code may capture on it, even once its owner is gone.
  std::atomic<bool> is_exposed_{identity_.has_value()};
  std::atomic<bool> retired_{false};
  std::atomic<bool> detached_{false};
};

/// The stream behind a handle, for a call that will use it.
inline StreamState& usable(StreamState* state) {
  StreamState& stream = require(state, "stream");
  stream.device().require_healthy();
  stream.require_own_thread();
  return stream;
}

}  // namespace gantry::detail

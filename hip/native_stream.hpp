#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "hip/symbols.hpp"

namespace gantry::hip {

/// As `driver::NativeStream`, round a fault of ROCm's: an event points to the stream that it was last recorded on.
/// Using the event reads that stream even if it has been destroyed, and fails, with the capture, while it is capturing.
///
/// So a stream that events point to is kept until none does, and is exchanged for a new one before it captures or is
/// lent. Other code may capture or destroy a lent or borrowed stream at any time, so its events go on a second one.
class NativeStream {
 public:
  struct Owned;

  struct EventState {
    /// The stream of an event that lives on outside Gantry is kept for good.
    void forget(bool is_destroyed) noexcept;

    std::mutex mutex;
    std::shared_ptr<const Owned> stream;
  };

  NativeStream(int priority, const hipStream_t* borrowed);
  NativeStream(const NativeStream&) = delete;
  NativeStream& operator=(const NativeStream&) = delete;
  ~NativeStream();

  hipStream_t get() const noexcept { return handle_.load(std::memory_order_acquire); }
  hipStream_t lend() noexcept;
  void take_over();
  hipError_t record(hipEvent_t event, EventState& state) noexcept;
  hipError_t begin_capture(const std::function<hipError_t(hipStream_t)>& begin) noexcept;
  hipError_t follow(hipEvent_t event) noexcept;
  hipError_t end_capture(hipGraph_t& graph) const noexcept;

  /// Those that are idle, and that no event points to any more.
  static void destroy_retired() noexcept;
  /// Whether Gantry is capturing on any device.
  static bool is_any_capturing() noexcept;

 private:
  /// Makes one, unless there is one already.
  hipError_t provide(std::shared_ptr<const Owned>& stream) const noexcept;
  /// Has that stream wait for this one's work.
  hipError_t lead(const Owned& follower) const noexcept;
  hipError_t shed_events() noexcept;

  int priority_;
  bool is_known_outside_;
  /// Null if the stream is borrowed.
  std::shared_ptr<const Owned> own_;
  std::shared_ptr<const Owned> for_events_;
  /// A wait may read it while another thread exchanges it.
  std::atomic<hipStream_t> handle_;
};

}  // namespace gantry::hip

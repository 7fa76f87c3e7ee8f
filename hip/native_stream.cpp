#include "hip/native_stream.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "hip/vendor.hpp"

namespace gantry::hip {

struct NativeStream::Owned {
  explicit Owned(hipStream_t created) noexcept : handle(created) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { static_cast<void>(Vendor::api.stream_destroy(handle)); }

  hipStream_t handle;
};

namespace {

using Shared = std::shared_ptr<const NativeStream::Owned>;

constexpr auto& api = Vendor::api;

constinit std::atomic<int> captures{0};

struct Retired {
  std::mutex mutex;
  std::vector<Shared> streams;
  std::set<Shared> kept;
};

/// Never destroyed, since the runtime may be gone by then.
Retired& retired_streams() {
  static auto* const retired = new Retired;
  return *retired;
}

/// Destroys the streams that are idle and that no event points to, and keeps the rest, so that an event's reference is
/// never the last: destroying a stream waits for it.
void retire(Shared stream) noexcept {
  Retired& retired = retired_streams();
  const std::lock_guard lock(retired.mutex);
  if (stream) retired.streams.push_back(std::move(stream));
  std::erase_if(retired.streams, [](const Shared& one) {
    return one.use_count() == 1 && api.stream_query(one->handle) != hipErrorNotReady;
  });
}

}  // namespace

void NativeStream::EventState::forget(bool is_destroyed) noexcept {
  const std::lock_guard lock(retired_streams().mutex);
  if (!is_destroyed && stream) retired_streams().kept.insert(stream);
  stream.reset();
}

NativeStream::NativeStream(int priority, const hipStream_t* borrowed)
    : priority_(priority), is_known_outside_(borrowed != nullptr) {
  if (borrowed == nullptr) check(provide(own_), "creating a stream");
  handle_ = borrowed != nullptr ? *borrowed : own_->handle;
}

NativeStream::~NativeStream() {
  retire(std::move(own_));
  retire(std::move(for_events_));
}

hipError_t NativeStream::provide(Shared& stream) const noexcept {
  if (stream) return hipSuccess;
  hipStream_t created = nullptr;
  const hipError_t result = api.stream_create(&created, Vendor::stream_non_blocking, priority_);
  if (result == hipSuccess) stream = std::make_shared<const Owned>(created);
  return result;
}

hipError_t NativeStream::lead(const Owned& follower) const noexcept {
  hipEvent_t link = nullptr;
  hipError_t result = api.event_create(&link, Vendor::event_without_timing);
  if (result != hipSuccess) return result;
  result = api.event_record(link, get());
  if (result == hipSuccess) result = api.stream_wait_event(follower.handle, link, 0);
  static_cast<void>(api.event_destroy(link));
  return result;
}

hipError_t NativeStream::shed_events() noexcept {
  if (is_known_outside_ || own_.use_count() == 1) return hipSuccess;
  const driver::Relaxed<Vendor> relaxed;
  Shared fresh;
  hipError_t result = provide(fresh);
  if (result == hipSuccess) result = lead(*fresh);
  if (result != hipSuccess) return result;
  handle_ = fresh->handle;
  retire(std::exchange(own_, std::move(fresh)));
  return hipSuccess;
}

hipStream_t NativeStream::lend() noexcept {
  // If that fails, the stream is still right for all but a capture.
  static_cast<void>(shed_events());
  is_known_outside_ = true;
  return get();
}

void NativeStream::take_over() { own_ = std::make_shared<const Owned>(get()); }

void NativeStream::destroy_retired() noexcept { retire(nullptr); }

hipError_t NativeStream::record(hipEvent_t event, EventState& state) noexcept {
  if (is_known_outside_) {
    // In other code's capture, the second stream would be a fork that nothing joins.
    auto status = Vendor::not_capturing;
    Vendor::CaptureId id = 0;
    if (api.stream_capture_info(get(), &status, &id) == hipSuccess && status == Vendor::capturing)
      return api.event_record(event, get());
    const driver::Relaxed<Vendor> relaxed;
    hipError_t result = provide(for_events_);
    if (result == hipSuccess) result = lead(*for_events_);
    if (result != hipSuccess) return result;
  }
  const Shared& stream = is_known_outside_ ? for_events_ : own_;
  const std::lock_guard lock(state.mutex);
  const hipError_t result = api.event_record(event, stream->handle);
  if (result == hipSuccess && state.stream != stream) state.stream = stream;
  return result;
}

hipError_t NativeStream::begin_capture(const std::function<hipError_t(hipStream_t)>& begin) noexcept {
  hipError_t result = shed_events();
  if (result != hipSuccess) return result;
  ++captures;
  result = begin(get());
  if (result != hipSuccess) --captures;
  return result;
}

hipError_t NativeStream::follow(hipEvent_t event) noexcept {
  const hipError_t result = shed_events();
  return result == hipSuccess ? api.stream_wait_event(get(), event, 0) : result;
}

hipError_t NativeStream::end_capture(hipGraph_t& graph) const noexcept {
  const hipError_t result = api.stream_end_capture(get(), &graph);
  // ROCm leaves the streams of such a capture invalidated, until another one ends.
  if (result == hipErrorStreamCaptureInvalidated &&
      api.stream_begin_capture(get(), Vendor::capture_relaxed) == hipSuccess) {
    if (hipGraph_t empty = nullptr; api.stream_end_capture(get(), &empty) == hipSuccess)
      static_cast<void>(api.graph_destroy(empty));
  }
  --captures;
  return result;
}

bool NativeStream::is_any_capturing() noexcept { return captures != 0; }

}  // namespace gantry::hip

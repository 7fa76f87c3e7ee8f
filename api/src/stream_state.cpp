#include "api/src/stream_state.hpp"

#include <algorithm>

namespace gantry::detail {

StreamState::StreamState(DeviceState& device, std::unique_ptr<backend::Stream> stream)
    : device_(device), stream_(std::move(stream)) {}

Stream StreamState::create(DeviceState& device, int priority) {
  const PriorityRange range = device.driver->capabilities().priorities;
  std::unique_ptr<backend::Stream> stream;
  with_room(device,
            [&] { return device.driver->create_stream(std::clamp(priority, range.highest, range.lowest), stream); });
  return enrol(std::make_shared<StreamState>(device, std::move(stream)));
}

Stream StreamState::borrow(DeviceState& device, void* handle) {
  std::unique_ptr<backend::Stream> stream;
  device.check(device.driver->native_streams()->borrow(handle, stream));
  auto state = std::make_shared<StreamState>(device, std::move(stream));
  state->borrowed_ = true;
  state->timeline_->external = true;
  state->borrowed_in_ = state->native_capture();
  Stream wrapper = enrol(std::move(state));
  device.calm.disturb();
  return wrapper;
}

Stream StreamState::enrol(std::shared_ptr<StreamState> state) {
  StreamState& stream = *state;
  stream.device_.ledger.add(std::move(state), stream.timeline_);
  return Access::own(&stream);
}

bool StreamState::query() {
  const std::lock_guard lock(mutex_);
  if (!can_mark()) refuse_in_capture("a query");
  const std::uint64_t count = timeline_->submitted;
  bool idle = false;
  device_.check(stream_->query(idle));
  if (idle) timeline_->complete(count);
  return idle;
}

void StreamState::synchronize(std::optional<WaitMode> mode) {
  require_uncaptured("waiting");
  // By a marker, since asking the stream itself might never find it idle while another thread feeds it.
  if (mode.value_or(device_.wait_mode) != WaitMode::automatic) {
    if (const std::uint64_t now = timeline_->now(); !timeline_->has_passed(now) && wait_for(now, mode)) return;
  }
  const std::uint64_t count = timeline_->submitted;
  device_.check(stream_->synchronize());
  timeline_->complete(count);
}

void* StreamState::expose_handle() {
  const std::lock_guard lock(mutex_);
  timeline_->external = true;
  device_.calm.disturb();
  return device_.driver->native_streams()->handle(*stream_);
}

void StreamState::advance() {
  const std::uint64_t awaited = timeline_->awaited;
  poll_markers();
  if (timeline_->has_passed(awaited) || marked_ >= awaited) return;

  // The holder may be blocked on a full queue. The next reclaim tries again.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !can_mark()) return;
  const std::uint64_t count = timeline_->submitted;
  bool idle = false;
  device_.check(stream_->query(idle));
  if (idle) {
    timeline_->complete(count);
  } else {
    mark();
  }
}

bool StreamState::wait_for(std::uint64_t count, std::optional<WaitMode> mode) {
  if (timeline_->has_passed(count)) return true;
  if (marked_ < count) {
    const std::lock_guard lock(mutex_);
    if (marked_ < count && can_mark()) mark();
  }
  std::unique_lock lock(markers_mutex_);
  if (markers_.empty()) return timeline_->has_passed(count);
  const auto [reached, event] = *std::find_if(markers_.begin(), std::prev(markers_.end()),
                                              [&](const Marker& marker) { return marker.count >= count; });
  lock.unlock();
  device_.check(event->synchronize(mode.value_or(device_.wait_mode)));
  timeline_->complete(reached);
  poll_markers();
  return timeline_->has_passed(count);
}

void StreamState::retire() noexcept {
  retired_ = true;
  if (!borrowed_) {
    device_.ledger.retire(*timeline_);
    return;
  }
  // Once retired, the stream may be taken off the books by another thread.
  const auto self = weak_from_this().lock();
  try {
    if (!in_host_callback) detach();
  } catch (const std::exception& error) {
    log(LogLevel::warning,
        text::join("no marker was set on a borrowed stream, so memory is held until Device::synchronize: ",
                   error.what()));
  }
  if (!detached_.exchange(true)) device_.ledger.retire(*timeline_);
}

bool StreamState::can_mark() {
  return !capture_ && !detached_ && (!timeline_->external || native_capture().status == CaptureStatus::none);
}

void StreamState::mark() {
  Marker marker{timeline_->submitted, device_.events.take(device_)};
  device_.check(stream_->record(*marker.event));
  const std::lock_guard lock(markers_mutex_);
  // Drops those that a wait for the stream has made needless, which no poll would reach.
  while (!markers_.empty() && timeline_->has_passed(markers_.front().count)) markers_.pop_front();
  marked_ = markers_.emplace_back(std::move(marker)).count;
}

void StreamState::poll_markers() {
  const std::lock_guard lock(markers_mutex_);
  for (; !markers_.empty(); markers_.pop_front()) {
    const Marker& marker = markers_.front();
    bool complete = timeline_->has_passed(marker.count);
    if (!complete) device_.check(marker.event->query(complete));
    if (!complete) return;
    timeline_->complete(marker.count);
  }
}

/// The last chance to touch a borrowed handle, and so the one destructor that calls the driver. Where no marker can be
/// set, the stream counts as busy until the whole device has been waited for.
void StreamState::detach() {
  const std::lock_guard lock(mutex_);
  detached_ = true;
  device_.ledger.retire(*timeline_);
  const CaptureInfo capture = native_capture();
  if (capture.status == CaptureStatus::none) {
    mark();
  } else if (capture.status == CaptureStatus::active && capture == borrowed_in_) {
    timeline_->complete(timeline_->submitted);  // All that the wrapper saw went into the caller's graph.
  }
}

void Release::operator()(StreamState* stream) const noexcept {
  if (is_running() && !stream->device().is_stopped()) stream->retire();
}

}  // namespace gantry::detail

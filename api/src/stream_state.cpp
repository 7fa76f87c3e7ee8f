#include "api/src/stream_state.hpp"

#include <algorithm>

namespace gantry::detail {
namespace {

constinit std::atomic<std::uint64_t> streams_made{0};

}  // namespace

StreamState::StreamState(DeviceState& device, std::unique_ptr<backend::Stream> stream,
                         std::optional<StreamIdentity> identity)
    : device_(device),
      stream_(std::move(stream)),
      home_(identity.value_or(StreamIdentity()).thread),
      number_(++streams_made),
      identity_(identity) {}

Stream StreamState::create(DeviceState& device, const StreamOptions& options) {
  if (options.blocking) device.require_feature(Feature::native_objects, "a blocking stream");
  const PriorityRange range = device.driver->capabilities().priorities;
  const int priority = std::clamp(options.priority, range.highest, range.lowest);
  std::unique_ptr<backend::Stream> stream;
  with_room(device, [&] {
    return options.blocking ? device.driver->native_objects()->create_blocking_stream(priority, stream)
                            : device.driver->create_stream(priority, stream);
  });
  return enrol(device, std::move(stream));
}

Stream StreamState::enrol(DeviceState& device, std::unique_ptr<backend::Stream> stream) {
  const auto state = std::make_shared<StreamState>(device, std::move(stream));
  device.ledger.add(state, state->timeline_);
  return Access::own(state.get());
}

backend::Status StreamState::show(Watcher& to, const Work& work, const std::function<backend::Status()>& call) {
  return can_mark() ? to.enqueue(*this, *stream_, work, call) : call();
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

void StreamState::advance(bool sent) {
  const std::uint64_t awaited = timeline_->awaited;
  poll_markers();
  if (timeline_->has_passed(awaited) || (marked_ >= awaited && !sent)) return;

  // The holder may be blocked on a full queue. The next reclaim tries again.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !can_mark()) return;
  const std::uint64_t count = timeline_->submitted;
  bool idle = false;
  device_.check(sent ? stream_->query(idle) : stream_->peek(idle));
  if (idle) {
    timeline_->complete(count);
  } else {
    mark(&backend::Stream::mark);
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
  // Another thread may take it off the books at once.
  DeviceState& device = device_;
  if (identity_ && !device.is_ending()) {
    give_back();
  } else {
    device.ledger.retire(*timeline_);
  }
  if (device.has_ended()) write_off(device);
}

bool StreamState::can_mark() {
  return !capture_ && !is_out_of_reach() && (!is_exposed_ || native_capture().status == CaptureStatus::none);
}

void StreamState::mark(Recording how) {
  Marker marker{timeline_->submitted, device_.events.take(device_)};
  device_.check((*stream_.*how)(*marker.event));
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

void Release::operator()(StreamState* stream) const noexcept {
  if (is_running() && !stream->device().is_stopped()) stream->retire();
}

}  // namespace gantry::detail

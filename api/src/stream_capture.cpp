// A stream's part in a capture.

#include <map>

#include "api/src/stream_state.hpp"

namespace gantry::detail {

void StreamState::refuse_in_capture(const char* asked) {
  fail(ErrorCode::capture_failed, asked, " is not possible while the stream is capturing; do it outside the capture");
}

void StreamState::begin_capture(std::shared_ptr<Capture> capture, const backend::CaptureRequest& request) {
  const std::lock_guard lock(mutex_);
  prepare_to_capture("another capture");
  device_.check(stream_->begin_capture(request));
  set_capture(std::move(capture));
}

backend::Status StreamState::end_capture(Ending& ending) noexcept {
  const std::shared_ptr<Capture> capture = this->capture();
  std::unique_lock shared_lock(capture->mutex);
  capture->is_ending = true;
  const std::vector<std::shared_ptr<StreamState>>& forks = capture->forks;
  shared_lock.unlock();

  // All at once, or work could reach a stream that the driver has let go but that still counts as capturing.
  std::map<StreamState*, std::unique_lock<std::mutex>> locks;
  locks.try_emplace(this);
  for (const auto& fork : forks) locks.try_emplace(fork.get());
  for (auto& [stream, lock] : locks) lock = std::unique_lock(stream->mutex_);
  backend::Status status = std::move(capture->failure);
  const auto note = [&](backend::Status next) {
    if (status.ok()) status = std::move(next);
  };
  note(stream_->capture_leaves(ending.leaves));
  for (const auto& fork : forks) {
    std::vector<backend::Node> leaves;
    note(fork->stream_->capture_leaves(leaves));
    ending.leaves_of_forks.insert(ending.leaves_of_forks.end(), leaves.begin(), leaves.end());
    // Joined in any case: ROCm never ends a capture that has a loose end.
    auto& point = capture->points.emplace_back();
    note(fork->stream_->mark_capture(point));
    if (point) note(stream_->follow(*point));
  }
  // The driver's own reason is the best.
  if (backend::Status ended = stream_->end_capture(ending.graph); !ended.ok()) status = std::move(ended);
  capture->points.clear();
  set_capture(nullptr);
  for (const auto& fork : forks) {
    fork->stream_->leave_capture();
    fork->set_capture(nullptr);
  }
  return status;
}

CapturedRecord StreamState::record(backend::Event& event) {
  CapturedRecord record;
  with_room(device_, [&] {
    const std::lock_guard lock(mutex_);
    if (!capture_) [[likely]]
      return counted([&] { return stream_->record(event); });
    const std::lock_guard shared_lock(capture_->mutex);
    auto& point = capture_->points.emplace_back();
    backend::Status status = stream_->mark_capture(point);
    capture_->has_events = true;
    record = {capture_, point.get(), capture_->fate};
    return status;
  });
  return record;
}

void StreamState::follow(const CapturedRecord& record) {
  const std::shared_ptr<Capture> capture = record.capture.lock();
  const std::lock_guard lock(mutex_);
  std::unique_lock<std::mutex> shared_lock;
  if (capture) shared_lock = std::unique_lock(capture->mutex);
  if (!capture || capture->is_ending) {
    fail(ErrorCode::capture_failed,
         "the event was last recorded in a capture that has ended, and a graph's launch does not record it; record it "
         "after the launch");
  }
  const bool joins = capture_ != capture;
  if (joins) {
    // The thread that ends the capture could not reach it.
    if (home_ != std::thread::id())
      fail(ErrorCode::capture_failed, "a per-thread default stream cannot join a capture");
    prepare_to_capture("waiting for an event of another capture");
    capture->forks.reserve(capture->forks.size() + 1);
  }
  device_.check(stream_->follow(*record.point));
  if (!joins) return;
  capture->forks.push_back(shared_from_this());
  set_capture(capture);
}

std::shared_ptr<Capture> StreamState::capture() {
  if (!capturing_) return nullptr;
  const std::lock_guard lock(mutex_);
  return capture_;
}

CaptureInfo StreamState::capture_info() {
  const std::lock_guard lock(mutex_);
  return native_capture();
}

bool StreamState::in_foreign_capture() {
  if (!is_exposed_) return false;
  const std::lock_guard lock(mutex_);
  return !capture_ && !is_out_of_reach() && native_capture().status != CaptureStatus::none;
}

void StreamState::require_uncaptured(const char* asked) {
  if (capturing_ || in_foreign_capture()) refuse_in_capture(asked);
}

CaptureInfo StreamState::native_capture() {
  CaptureInfo info;
  device_.check(stream_->capture_info(info));
  return info;
}

void StreamState::prepare_to_capture(const char* asked) {
  if (!can_mark()) refuse_in_capture(asked);
  // None can be set during the capture, and releases must still learn when the earlier work is done.
  if (const std::uint64_t count = timeline_->now(); !timeline_->has_passed(count) && marked_ < count) mark();
}

void StreamState::set_capture(std::shared_ptr<Capture> capture) noexcept {
  capturing_ = capture != nullptr;
  capture_ = std::move(capture);
}

}  // namespace gantry::detail

#include "vulkan/stream.hpp"

#include <atomic>
#include <numeric>
#include <type_traits>
#include <utility>

#include "vulkan/executable.hpp"
#include "vulkan/kernel.hpp"
#include "vulkan/shared_records.hpp"

namespace gantry::vulkan {
namespace {

constexpr std::size_t most_commands_in_batch = 128;
// Past these a caller waits, as on CUDA when its queue is full, so that memory stays bounded.
constexpr std::size_t most_pushed_batches = 1024;
constexpr std::size_t most_pushed_commands = 16384;
constexpr std::size_t most_unbatched_waits = 16;
constexpr std::size_t byte_value_count = 256;

constinit std::atomic<std::uint64_t> captures_begun{0};

struct CapturePoint final : backend::CapturePoint {
  explicit CapturePoint(Cursor at) : cursor(std::move(at)) {}

  Cursor cursor;
};

}  // namespace

Services::Services(const Adapter& adapter, backend::LogFunction log, backend::Cache& cache,
                   const DeviceDescription* borrowed)
    : context(adapter, cache, borrowed),
      byte_values(allocator.allocate(backend::Placement::pinned, byte_value_count)),
      reports(allocator, log) {
  std::iota(reinterpret_cast<std::uint8_t*>(byte_values->host_pointer()),
            reinterpret_cast<std::uint8_t*>(byte_values->host_pointer()) + byte_value_count, std::uint8_t{0});
}

Stream::Stream(Services& services, int priority)
    : services_(services),
      scheduler_(services.scheduler),
      priority_(priority),
      pool_(services.context),
      recorder_(services.context, services.allocator) {
  lane_.flush = [this] {
    const Lock lock(mutex_);
    close_batch();
  };
  scheduler_.attach(lane_, priority < 0);
}

Status Stream::launch(const backend::Launch& launch) noexcept {
  return guarded([&] {
    Dispatch dispatch;
    Spill spill;
    static_cast<const Kernel&>(launch.kernel).prepare(launch, dispatch, spill);
    if (!dispatch.spilled.empty() && cursor_.graph == nullptr) [[unlikely]]
      recorder_.make_room_for_parameters();
    enqueue(dispatch);
  });
}

Status Stream::copy(const backend::Copy& copy) noexcept {
  const Allocator& memory = services_.allocator;
  return guarded([&] {
    const Transfer transfer{memory.locate(copy.from, copy.box.reach(copy.from_pitches)),
                            memory.locate(copy.to, copy.box.reach(copy.to_pitches)), copy.box, copy.from_pitches,
                            copy.to_pitches};
    if (copy.direction != backend::Direction::device_to_device && CopyLane::takes(transfer) &&
        cursor_.graph == nullptr && !is_exposed_ && scheduler_.has_several_streams()) {
      copy_aside(transfer, copy.direction == backend::Direction::host_to_device);
    } else {
      enqueue(transfer);
    }
  });
}

Status Stream::copy(const ImageTransfer& transfer) noexcept {
  return guarded([&] { enqueue(transfer); });
}

Status Stream::prepare(VkImage image) noexcept {
  return guarded([&] { record_in_batch(ImagePreparation{image}); });
}

Status Stream::fill(const backend::Fill& fill) noexcept {
  const Allocator& memory = services_.allocator;
  return guarded([&] {
    enqueue(Filling{memory.locate(fill.to, backend::Box{fill.bytes, fill.rows}.reach({fill.pitch})), fill.bytes,
                    fill.word, fill.rows, fill.pitch,
                    memory.locate(services_.byte_values->address(), byte_value_count)});
  });
}

Status Stream::call(const backend::HostCall& call) noexcept {
  return guarded([&] {
    if (cursor_.graph != nullptr) {
      cursor_.add(call);
      return;
    }
    Lock lock(mutex_);
    close_batch();
    make_room(lock);
    push({.call = call}, {});
  });
}

Status Stream::replay(backend::Executable& executable) noexcept {
  return guarded([&] {
    auto& graph = static_cast<Executable&>(executable);
    const std::span<const Step> steps = graph.steps_of_launch();
    Lock lock(mutex_);
    close_batch();
    make_room(lock);
    await(graph.latest_launch);
    if (bracket_ != nullptr) stamp_now(bracket_->start, lock);
    for (const Step& step : steps) push(step, {});
    graph.latest_launch = tail();
    if (bracket_ == nullptr) return;
    stamp_now(bracket_->end, lock);
    bracket_->has_started = true;
  });
}

Status Stream::upload(backend::Executable& executable) noexcept {
  return guarded([&] { static_cast<Executable&>(executable).refresh(); });
}

Status Stream::record(backend::Event& event) noexcept {
  return guarded([&] {
    auto& target = static_cast<Event&>(event);
    if (SharedRecords* records = target.shared()) {
      record_shared(*records);
      return;
    }
    Lock lock(mutex_);
    if (target.has_timing()) {
      stamp_now(target, lock);
      return;
    }
    close_batch();
    target.set({tail(), nullptr});
  });
}

Status Stream::bracket(backend::Event& start, backend::Event& end, const std::function<Status()>& enqueue,
                       bool& recorded) {
  Bracket events{static_cast<Event&>(start), static_cast<Event&>(end)};
  bracket_ = &events;
  Status status;
  Status thrown = guarded([&] { status = enqueue(); });
  bracket_ = nullptr;
  recorded = events.has_started && status.ok() && thrown.ok();
  return std::move(thrown.ok() ? status : thrown);
}

Status Stream::set_labels(const std::vector<std::string>& labels) noexcept {
  return guarded([&] {
    const Lock lock(mutex_);
    recorder_.set_labels(labels);
  });
}

Status Stream::wait(backend::Event& event) noexcept {
  return guarded([&] {
    auto& source = static_cast<Event&>(event);
    SharedRecords* records = source.shared();
    const SharedPoint point = records != nullptr ? records->point_of_latest(*lane_.queue) : source.latest().point;
    Lock lock(mutex_);
    // A wait has no batch, so a long run of them is given one, to count against the stream's limit.
    if (unbatched_waits_ >= most_unbatched_waits) {
      close_batch();
      make_room(lock);
      push({}, {});
    }
    await(point);
  });
}

void Stream::signal(const TimelineValue& signalled) {
  Lock lock(mutex_);
  close_batch();
  make_room(lock);
  push({.external = signalled}, {});
}

void Stream::wait(const TimelineValue& awaited, SharedPoint point) {
  Lock lock(mutex_);
  close_batch();
  make_room(lock);
  send({.await = std::move(point), .external = awaited});
  push({}, {});
}

Status Stream::query(bool& idle) noexcept {
  return guarded([&] { idle = scheduler_.is_reached(*flushed_tail()); });
}

Status Stream::peek(bool& idle) noexcept {
  return guarded([&] {
    const Lock lock(mutex_);
    idle = open_.buffer == VK_NULL_HANDLE && scheduler_.is_reached(*tail());
  });
}

Status Stream::mark(backend::Event& event) noexcept {
  return guarded([&] {
    const Lock lock(mutex_);
    static_cast<Event&>(event).set({open_.buffer != VK_NULL_HANDLE ? end_of_batch() : tail(), nullptr});
  });
}

Status Stream::synchronize() noexcept {
  return guarded([&] { scheduler_.wait(*flushed_tail()); });
}

Status Stream::begin_capture(const backend::CaptureRequest& request) noexcept {
  return guarded([&] {
    Cursor cursor{static_cast<Graph*>(request.into), ++captures_begun};
    cursor.add_leaves(request.after);
    if (cursor.graph == nullptr) cursor.graph = (new_graph_ = std::make_unique<Graph>(services_)).get();
    cursor_ = std::move(cursor);
  });
}

Status Stream::end_capture(std::unique_ptr<backend::Graph>& graph) noexcept {
  leave_capture();
  graph = std::move(new_graph_);
  return {};
}

Status Stream::capture_info(CaptureInfo& info) noexcept {
  info = {cursor_.graph != nullptr ? CaptureStatus::active : CaptureStatus::none, cursor_.capture_id};
  return {};
}

Status Stream::capture_leaves(std::vector<backend::Node>& leaves) noexcept {
  return guarded([&] { leaves = cursor_.leaves; });
}

Status Stream::mark_capture(std::unique_ptr<backend::CapturePoint>& point) noexcept {
  return guarded([&] { point = std::make_unique<CapturePoint>(cursor_); });
}

Status Stream::follow(backend::CapturePoint& point) noexcept {
  return guarded([&] {
    const Cursor& ahead = static_cast<const CapturePoint&>(point).cursor;
    cursor_.add_leaves(ahead.leaves);
    cursor_.graph = ahead.graph;
    cursor_.capture_id = ahead.capture_id;
  });
}

template <class Command>
void Stream::enqueue(const Command& command) {
  if (cursor_.graph != nullptr) [[unlikely]] {
    cursor_.add(command);
  } else {
    record_in_batch(command);
  }
}

template <class Command>
void Stream::record_in_batch(const Command& command) {
  Lock lock(mutex_);
  if (open_.buffer != VK_NULL_HANDLE) [[likely]] {
    add_to_batch(command);
    if (++open_.commands == most_commands_in_batch || recorder_.is_long()) close_batch();
    return;
  }
  const bool busy = tail_ && !aside_ && !scheduler_.is_reached(*tail_);
  make_room(lock);
  open_batch();
  add_to_batch(command);
  open_.commands = 1;
  if (busy && !recorder_.is_long()) {
    scheduler_.flush_after(lane_, tail_);
  } else {
    close_batch();
  }
}

template <class Command>
void Stream::add_to_batch(const Command& command) {
  if constexpr (std::is_same_v<Command, Dispatch>) {
    if (command.buffers) [[unlikely]]
      open_.sets.push_back(command.buffers);
  }
  if (bracket_ != nullptr && !std::exchange(bracket_->has_started, true)) [[unlikely]]
    stamp(bracket_->start);
  recorder_.record(command);
  if (bracket_ != nullptr) [[unlikely]]
    stamp(bracket_->end);
}

void Stream::copy_aside(const Transfer& transfer, bool uploads) {
  Lock lock(mutex_);
  close_batch();
  make_room(lock);
  std::optional<CopyLane>& lane = copy_lanes_[uploads ? 0 : 1];
  CopyLane& copier = lane ? *lane : lane.emplace(services_.context, scheduler_, uploads);
  if (bracket_ != nullptr && !std::exchange(bracket_->has_started, true)) stamp_now(bracket_->start, lock);
  // On the queue, a copy that waits for a kernel would hold up every other stream's. This keeps it on the host.
  if (!aside_ && !scheduler_.is_reached(*tail()))
    push({.call = {[](void*) noexcept {}, nullptr}, .is_brief = true}, {});
  tail_ = aside_ = copier.copy(transfer, tail());
  pushed_.push_back({.done = tail_});
  if (bracket_ != nullptr) stamp_now(bracket_->end, lock);
}

void Stream::record_shared(SharedRecords& records) {
  Lock lock(mutex_);
  close_batch();
  make_room(lock);
  // This may wait, and the queue's watcher must not wait with it.
  lock.unlock();
  const backend::HostCall mark_done = records.begin_record();
  lock.lock();
  push({.call = mark_done, .is_brief = true}, {});
}

SharedPoint Stream::flushed_tail() {
  const Lock lock(mutex_);
  close_batch();
  return tail();
}

/// Recycles what is done, and waits while too much is not. No batch is open.
void Stream::make_room(Lock& lock) {
  while (!pushed_.empty()) {
    const Batch& oldest = pushed_.front();
    if (scheduler_.is_reached(*oldest.done)) {
      if (oldest.buffer != VK_NULL_HANDLE) spare_.push_back(oldest.buffer);
      pushed_commands_ -= oldest.commands;
      pushed_.pop_front();
    } else if (pushed_.size() >= most_pushed_batches || pushed_commands_ >= most_pushed_commands) {
      const SharedPoint done = oldest.done;
      lock.unlock();
      scheduler_.wait(*done);
      lock.lock();
    } else {
      return;
    }
  }
}

void Stream::open_batch() {
  if (spare_.empty()) spare_.push_back(pool_.allocate());
  recorder_.begin(spare_.back());
  open_.buffer = spare_.back();
  spare_.pop_back();
}

void Stream::stamp(Event& event) {
  const auto& timestamp = open_.timestamps.emplace_back(services_.timestamps.take());
  recorder_.record_timestamp(timestamp->pool, timestamp->index);
  event.set({end_of_batch(), timestamp});
}

const SharedPoint& Stream::end_of_batch() {
  if (!open_.done) open_.done = std::make_shared<Point>(*lane_.queue);
  return open_.done;
}

void Stream::stamp_now(Event& event, Lock& lock) {
  if (open_.buffer == VK_NULL_HANDLE) {
    make_room(lock);
    open_batch();
  }
  stamp(event);
  close_batch();
}

void Stream::close_batch() {
  if (open_.buffer == VK_NULL_HANDLE) return;
  Batch batch = std::exchange(open_, {});
  try {
    recorder_.end();
  } catch (const Failure& failure) {
    scheduler_.poison(failure.details);  // Commands that were accepted will never run.
    throw;
  }
  const Step step{.commands = batch.buffer};
  push(step, std::move(batch));
}

void Stream::push(Step step, Batch batch) {
  if (!batch.done) batch.done = std::make_shared<Point>(*lane_.queue);
  tail_ = step.done = batch.done;
  pushed_commands_ += batch.commands;
  unbatched_waits_ = 0;
  pushed_.push_back(std::move(batch));
  send(std::move(step));
}

void Stream::send(Step step) {
  if (aside_) scheduler_.push(lane_, {.await = std::exchange(aside_, nullptr)});
  scheduler_.push(lane_, std::move(step));
}

void Stream::await(const SharedPoint& point) {
  if (!point || point == tail_ || Scheduler::is_known_reached(*point)) return;
  close_batch();
  tail_.reset();
  ++unbatched_waits_;
  send({.await = point});
}

const SharedPoint& Stream::tail() {
  if (!tail_) {
    tail_ = std::make_shared<Point>(*lane_.queue);
    send({.done = tail_});
  }
  return tail_;
}

}  // namespace gantry::vulkan

#include "api/src/staging.hpp"

#include <atomic>
#include <utility>
#include <vector>

#include "api/src/allocate.hpp"
#include "api/src/direct.hpp"
#include "api/src/staging_plan.hpp"
#include "api/src/workers.hpp"
#include "base/os/processors.hpp"

namespace gantry::detail {
namespace {

/// A stream that is further behind than this makes an upload wait, which bounds the pinned memory that it holds.
constexpr std::size_t most_backlog = 128 * mebibyte;

/// Calls `step(index)` once for each of the plan's chunks, on any of its threads.
template <class Step>
void share_out(const StagingPlan& plan, const Step& step) {
  std::atomic<std::size_t> next{0};
  run_with_helpers(plan.helpers(), [&] {
    for (std::size_t index = 0; (index = next++) < plan.chunks.size();) step(index);
  });
}

/// Pinned memory on loan to one transfer.
class Slot {
 public:
  Slot(StreamState& stream, std::size_t bytes)
      : stream_(stream), block_(allocate_block(stream.device(), {Pool::staging, backend::Placement::pinned}, bytes)) {}
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() { stream_.device().ledger.release_staging(block_, in_flight_ ? &stream_.timeline() : nullptr); }

  /// The slot while it holds that box.
  Side side(const Box& box) const noexcept { return {block_->host(), block_->address(), true, packed(box)}; }

  // Each enqueues its copy, and then the event, if there is one.
  void upload(const Side& from, const Side& to, const Box& box, backend::Event* done = nullptr,
              Stores stores = Stores::cached) {
    copy_box(box, from.host, from.pitches, block_->host(), packed(box), stores);
    transfer(side(box), to, box, done);
  }
  void upload(const Side& from, const Side& to, const StagingPlan& plan) {
    const Side whole = side(plan.box);
    share_out(plan, [&](std::size_t index) {
      const Piece chunk = plan.chunks[index];
      copy_box(chunk.box, from.at(chunk).host, from.pitches, whole.at(chunk).host, whole.pitches, plan.stores);
    });
    transfer(whole, to, plan.box, nullptr);
  }
  void download(const Side& from, const Box& box, backend::Event* done = nullptr) {
    transfer(from, side(box), box, done);
  }

  /// Waits for the stream.
  Side download_now(const Side& from, const Box& box) {
    download(from, box);
    stream_.synchronize();
    landed();
    return side(box);
  }

  bool in_flight() const noexcept { return in_flight_; }
  void landed() noexcept { in_flight_ = false; }

 private:
  void transfer(const Side& from, const Side& to, const Box& box, backend::Event* done) {
    const char* const doing = "finishing a copy that began before the capture";
    in_flight_ = true;
    copy_directly(stream_, from, to, box, doing);
    if (done != nullptr)
      stream_.enqueue_uncaptured(doing, [&](backend::Stream& stream) { return stream.record(*done); });
  }

  StreamState& stream_;
  Block* block_;
  bool in_flight_ = false;
};

/// A slot, with the event that says when its chunk has crossed the bus.
struct Lane {
  Lane(StreamState& stream, std::size_t bytes)
      : slot(stream, bytes), done(stream.device().events.take(stream.device())) {}

  Slot slot;
  std::shared_ptr<backend::Event> done;
  Piece chunk;
};

/// One large transfer. It takes all that it needs first, so that running out of memory enqueues nothing.
class Pipeline {
 public:
  Pipeline(StreamState& stream, const StagingPlan& plan) : device_(stream.device()), plan_(plan) {
    for (std::size_t i = 0; i < plan.slots; ++i) lanes_.push_back(std::make_unique<Lane>(stream, plan.chunk_bytes));
  }

  /// On each thread, calls `step(lane, other)` for one chunk after another, with its two lanes in turn, and then
  /// `finish(lane)` on the last lane.
  template <class Step, class Finish>
  void run(const Step& step, const Finish& finish) {
    run_with_helpers(plan_.helpers(), [&] {
      const std::size_t first = next_lane_.fetch_add(2);
      Lane* lane = lanes_[first].get();
      Lane* other = lanes_[first + 1].get();
      try {
        for (std::size_t index = 0; (index = next_chunk_++) < plan_.chunks.size(); std::swap(lane, other)) {
          lane->chunk = plan_.chunks[index];
          step(*lane, *other);
        }
        finish(*other);
      } catch (...) {
        next_chunk_ = plan_.chunks.size();
        throw;
      }
    });
  }

  /// Where no slot is reused: calls `start(lane)` for each chunk on this thread, and then `finish(lane)` on any.
  template <class Start, class Finish>
  void run_ahead(const Start& start, const Finish& finish) {
    for (std::size_t index = 0; index < plan_.chunks.size(); ++index) {
      lanes_[index]->chunk = plan_.chunks[index];
      start(*lanes_[index]);
    }
    share_out(plan_, [&](std::size_t index) { finish(*lanes_[index]); });
  }

  /// Whether the lane had a chunk on its way.
  bool land(Lane& lane) {
    if (!lane.slot.in_flight()) return false;
    device_.check(lane.done->synchronize(device_.wait_mode));
    lane.slot.landed();
    return true;
  }

 private:
  DeviceState& device_;
  const StagingPlan plan_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::atomic<std::size_t> next_lane_{0};
  std::atomic<std::size_t> next_chunk_{0};
};

/// The graph keeps a pinned copy of the data as it is now.
void capture_upload(StreamState& stream, const Side& from, const Side& to, const Box& box) {
  const Allocation snapshot = allocate(stream.device(), {.kind = MemoryKind::pinned}, box.volume(), 1);
  copy_box(box, from.host, from.pitches, snapshot.block->host(), packed(box));
  copy_directly(stream, {snapshot.block->host(), snapshot.block->address(), true, packed(box)}, to, box);
}

/// On an idle stream, a driver may get a short run there sooner. Behind other work it could make the caller wait.
bool upload_by_driver(StreamState& stream, const Side& from, const Side& to, const Box& box) {
  if (box.bytes < stream.device().driver->capabilities().least_driver_upload || !box.is_run() || to.array != nullptr ||
      to.in_host_memory)
    return false;
  return stream.enqueue_if_idle([&](backend::Stream& target, bool& taken) {
    return stream.watched([&] { return Work{Work::Kind::copy, box.bytes, true}; },
                          [&] { return target.upload_pageable({from.host, box.bytes}, to.address, taken); });
  });
}

void limit_backlog(StreamState& stream) {
  while (const auto count = stream.device().ledger.staging_backlog(stream.timeline(), most_backlog)) {
    if (!stream.wait_for(*count)) break;
  }
}

std::size_t largest_chunk(StreamState& stream) { return stream.device().driver->capabilities().largest_chunk_bytes; }

/// Calls `deliver(side, piece, stores)` for each piece of the box once it is in a slot, from several threads.
template <class Deliver>
void fetch(StreamState& stream, const Side& from, const Box& box, const Deliver& deliver) {
  if (box.volume() <= most_in_one_piece) {
    Slot slot(stream, box.volume());
    deliver(slot.download_now(from, box), Piece{box}, Stores::cached);
    return;
  }
  const auto plan = StagingPlan::of_download(box, largest_chunk(stream), os::processor_count());
  if (!plan.is_pipeline()) {
    Slot slot(stream, box.volume());
    const Side whole = slot.download_now(from, box);
    share_out(plan, [&](std::size_t index) {
      const Piece chunk = plan.chunks[index];
      deliver(whole.at(chunk), chunk, plan.stores);
    });
    return;
  }
  Pipeline pipeline(stream, plan);
  const auto unload = [&](Lane& lane) {
    if (pipeline.land(lane)) deliver(lane.slot.side(lane.chunk.box), lane.chunk, plan.stores);
  };
  const auto load = [&](Lane& lane) { lane.slot.download(from.at(lane.chunk), lane.chunk.box, lane.done.get()); };
  if (plan.reuses_slots()) {
    pipeline.run(
        [&](Lane& lane, Lane& other) {
          load(lane);
          unload(other);
        },
        unload);
  } else {
    // Threads that enqueue hold each other up in the driver, and a helper would claim a second chunk while it is cold.
    pipeline.run_ahead(load, unload);
  }
  stream.synchronize();
}

}  // namespace

void stage_upload(StreamState& stream, const Side& from, const Side& to, const Box& box) {
  if (stream.capture()) {
    capture_upload(stream, from, to, box);
    return;
  }
  // Another library's graph would go on reading staging memory that Gantry has reused.
  stream.require_uncaptured("a copy from pageable memory, in a capture that Gantry did not begin,");
  if (box.volume() <= StagingPlan::smallest_chunk) {
    if (upload_by_driver(stream, from, to, box)) return;
    limit_backlog(stream);
    Slot(stream, box.volume()).upload(from, to, box);
    return;
  }
  const auto plan = StagingPlan::of_upload(box, largest_chunk(stream), os::processor_count());
  if (plan.prefers_driver && upload_by_driver(stream, from, to, box)) return;
  limit_backlog(stream);
  if (!plan.is_pipeline()) {
    Slot(stream, box.volume()).upload(from, to, plan);
    return;
  }
  Pipeline pipeline(stream, plan);
  pipeline.run(
      [&](Lane& lane, Lane&) {
        pipeline.land(lane);
        lane.slot.upload(from.at(lane.chunk), to.at(lane.chunk), lane.chunk.box, lane.done.get(), plan.stores);
      },
      [](Lane&) {});
}

void stage_download(StreamState& stream, const Side& from, const Side& to, const Box& box) {
  stream.require_uncaptured("a copy to pageable memory");
  fetch(stream, from, box, [&](const Side& slot, const Piece& piece, Stores stores) {
    copy_box(piece.box, slot.host, slot.pitches, to.at(piece).host, to.pitches, stores);
  });
}

void stage_across(StreamState& sender, const Side& from, StreamState& receiver, const Side& to, const Box& box) {
  fetch(sender, from, box, [&](const Side& slot, const Piece& piece, Stores /*stores*/) {
    limit_backlog(receiver);
    Slot(receiver, piece.box.volume()).upload(slot, to.at(piece), piece.box);
  });
}

}  // namespace gantry::detail

#include "api/src/staging.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <vector>

#include "api/src/allocate.hpp"
#include "api/src/workers.hpp"
#include "base/arithmetic.hpp"
#include "base/os/system.hpp"

namespace gantry::detail {
namespace {

using backend::Direction;

/// Up to this, waking other threads costs more than it gains.
constexpr std::size_t most_in_one_piece = mebibyte;
constexpr std::size_t smallest_chunk = 512 * kibibyte;
constexpr std::size_t largest_chunk = 4 * mebibyte;
constexpr unsigned most_threads = 8;
/// A stream that is further behind than this makes an upload wait, which bounds the pinned memory that it holds.
constexpr std::size_t most_backlog = 128 * mebibyte;

/// Pinned memory on loan to one transfer.
class Slot {
 public:
  Slot(StreamState& stream, std::size_t bytes)
      : stream_(stream), block_(allocate_block(stream.device(), Pool::staging, bytes)) {}
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() { stream_.device().ledger.release_staging(block_, in_flight_ ? &stream_.timeline() : nullptr); }

  std::byte* host() const noexcept { return block_->host(); }

  /// Enqueues a copy between the slot and the device, and then the event, if there is one.
  void transfer(Direction direction, backend::Address device_side, std::size_t bytes, backend::Event* done = nullptr) {
    const bool up = direction == Direction::host_to_device;
    const backend::Copy copy{direction, up ? block_->address() : device_side, up ? device_side : block_->address(),
                             bytes};
    stream_.enqueue_uncaptured("finishing a copy that began before the capture",
                               [&](backend::Stream& stream) { return stream.copy(copy); });
    in_flight_ = true;
    if (done == nullptr) return;
    stream_.enqueue_uncaptured("finishing a copy that began before the capture",
                               [&](backend::Stream& stream) { return stream.record(*done); });
  }

  bool in_flight() const noexcept { return in_flight_; }
  void landed() noexcept { in_flight_ = false; }

 private:
  StreamState& stream_;
  Block* block_;
  bool in_flight_ = false;
};

struct Chunk {
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

/// A slot, with the event that says when its chunk has crossed the bus.
struct Lane {
  Lane(StreamState& stream, std::size_t bytes)
      : slot(stream, bytes), done(stream.device().events.take(stream.device())) {}

  Slot slot;
  std::shared_ptr<backend::Event> done;
  Chunk chunk;
};

/// One large transfer. It takes all that it needs first, so that running out of memory enqueues nothing.
class Pipeline {
 public:
  Pipeline(StreamState& stream, std::size_t bytes)
      : device_(stream.device()),
        bytes_(bytes),
        chunk_bytes_(std::clamp<std::size_t>(std::bit_floor(bytes / 2 / most_threads), smallest_chunk, largest_chunk)) {
    const std::size_t chunks = divide_up(bytes, chunk_bytes_);
    const std::size_t allowed = std::min(most_threads, os::processor_count());
    threads_ = static_cast<unsigned>(std::min(allowed, divide_up(chunks, 2)));
    for (unsigned i = 0; i < 2 * threads_; ++i) lanes_.push_back(std::make_unique<Lane>(stream, chunk_bytes_));
  }

  /// On each thread, calls `step(lane, other)` for one chunk after another, with its two lanes in turn, and then
  /// `finish(lane)` on the last lane.
  template <class Step, class Finish>
  void run(const Step& step, const Finish& finish) {
    run_with_helpers(threads_ - 1, [&] {
      const std::size_t first = next_lane_.fetch_add(2);
      Lane* lane = lanes_[first].get();
      Lane* other = lanes_[first + 1].get();
      try {
        for (std::size_t offset = 0; (offset = next_offset_.fetch_add(chunk_bytes_)) < bytes_; std::swap(lane, other)) {
          lane->chunk = {offset, std::min(chunk_bytes_, bytes_ - offset)};
          step(*lane, *other);
        }
        finish(*other);
      } catch (...) {
        next_offset_ = bytes_;
        throw;
      }
    });
  }

  /// Whether the lane had a chunk on its way.
  bool land(Lane& lane) {
    if (!lane.slot.in_flight()) return false;
    device_.check(lane.done->synchronize());
    lane.slot.landed();
    return true;
  }

 private:
  DeviceState& device_;
  const std::size_t bytes_;
  const std::size_t chunk_bytes_;
  unsigned threads_ = 0;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::atomic<std::size_t> next_lane_{0};
  std::atomic<std::size_t> next_offset_{0};
};

/// The graph keeps a pinned copy of the data as it is now.
void capture_upload(StreamState& stream, Retained& capture, const std::byte* from, const void* to, std::size_t bytes) {
  DeviceState& device = stream.device();
  const Allocation snapshot = allocate(device, Pool::pinned, bytes, 1);
  std::memcpy(snapshot.data, from, bytes);
  capture.add(device.ledger, Pool::pinned, snapshot.data);
  capture.add(device.ledger, Pool::device, to);
  const backend::Copy copy{Direction::host_to_device, snapshot.block->address(), address_of(to), bytes};
  stream.enqueue([&](backend::Stream& target, const Retained*) { return target.copy(copy); });
}

}  // namespace

void stage_upload(StreamState& stream, const std::byte* from, const void* to_pointer, std::size_t bytes) {
  if (const auto capture = stream.capture()) {
    capture_upload(stream, *capture, from, to_pointer, bytes);
    return;
  }
  // Another library's graph would go on reading staging memory that Gantry has reused.
  stream.require_uncaptured("a copy from pageable memory, in a capture that Gantry did not begin,");
  while (const auto count = stream.device().ledger.staging_backlog(stream.timeline(), most_backlog)) {
    if (!stream.wait_for(*count)) break;
  }

  const backend::Address to = address_of(to_pointer);
  if (bytes <= most_in_one_piece) {
    Slot slot(stream, bytes);
    std::memcpy(slot.host(), from, bytes);
    slot.transfer(Direction::host_to_device, to, bytes);
    return;
  }
  Pipeline pipeline(stream, bytes);
  pipeline.run(
      [&](Lane& lane, Lane&) {
        pipeline.land(lane);
        std::memcpy(lane.slot.host(), from + lane.chunk.offset, lane.chunk.bytes);
        lane.slot.transfer(Direction::host_to_device, to + lane.chunk.offset, lane.chunk.bytes, lane.done.get());
      },
      [](Lane&) {});
}

void stage_download(StreamState& stream, const void* from_pointer, std::byte* to, std::size_t bytes) {
  stream.require_uncaptured("a copy to pageable memory");
  const backend::Address from = address_of(from_pointer);
  if (bytes <= most_in_one_piece) {
    Slot slot(stream, bytes);
    slot.transfer(Direction::device_to_host, from, bytes);
    stream.synchronize();
    slot.landed();
    std::memcpy(to, slot.host(), bytes);
    return;
  }
  Pipeline pipeline(stream, bytes);
  const auto unload = [&](Lane& lane) {
    if (pipeline.land(lane)) std::memcpy(to + lane.chunk.offset, lane.slot.host(), lane.chunk.bytes);
  };
  pipeline.run(
      [&](Lane& lane, Lane& other) {
        lane.slot.transfer(Direction::device_to_host, from + lane.chunk.offset, lane.chunk.bytes, lane.done.get());
        unload(other);
      },
      unload);
  stream.synchronize();
}

}  // namespace gantry::detail

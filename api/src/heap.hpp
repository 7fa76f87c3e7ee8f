#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include <gantry/memory.hpp>

#include "backends/contract/memory.hpp"
#include "backends/contract/sharing.hpp"

namespace gantry::detail {

/// Blocks are a multiple of this, which is the alignment that NVIDIA's GPUs want of a buffer under a texture.
constexpr std::size_t granule = 2 * backend::alignment;

struct Block;
struct DeviceState;
struct FreeList;
class Heap;

/// Small requests take from segments of their own, so that such a buffer never pins a large one.
constexpr unsigned tier_count = 2;
constexpr unsigned bin_count = 64;

/// Which devices may use some memory.
enum class Audience {
  own_device,
  peers,    ///< Those that have enabled access, too.
  backend,  ///< All that are related to its own.
};

/// One allocation from the driver.
struct Segment {
  std::unique_ptr<backend::Memory> memory;
  backend::Address address = 0;
  /// Null for device memory.
  std::byte* host = nullptr;
  std::size_t size = 0;
  unsigned tier = 0;
  /// It was made for many blocks, so any request of its tier may take from it.
  bool is_common = false;
  Block* first = nullptr;
  Heap* heap = nullptr;
  DeviceState* device = nullptr;
  /// Otherwise it is one block, which is never reused.
  bool pooled = true;
  /// The program's own memory, which it may free once the last owner is gone.
  bool is_borrowed = false;
  /// Letting go of it calls no driver, so it can leave the books at any time.
  bool is_inert = false;
  /// That of memory which the host maps is settled as the segment is added.
  Audience audience = Audience::own_device;
  /// Null unless it was allocated for other processes to open.
  std::unique_ptr<backend::Ticket> ticket;
};

struct Links {
  Block* previous = nullptr;
  Block* next = nullptr;
};

/// A part of a segment: in use (`references > 0`), free (`list` is set), or else waiting in a batch of releases.
struct Block {
  Segment* segment = nullptr;
  std::size_t offset = 0;
  std::size_t size = 0;
  std::size_t references = 0;
  FreeList* list = nullptr;
  /// In a stream's list: the operation after which any stream may use it.
  std::uint64_t ready_after = 0;
  Links in_segment;
  Links in_bin;
  Links by_age;

  backend::Address address() const noexcept { return segment->address + offset; }
  std::byte* host() const noexcept { return segment->host != nullptr ? segment->host + offset : nullptr; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a device address is handed out as a pointer.
  void* pointer() const noexcept { return reinterpret_cast<void*>(address()); }
};

/// Free blocks in bins of four to a power of two, with a bit for each bin that has any, so that taking and giving back
/// cost the same however many there are.
struct FreeList {
  std::array<std::array<Block*, bin_count>, tier_count> bins{};
  std::array<std::uint64_t, tier_count> occupied{};
  Block* oldest = nullptr;
  Block* newest = nullptr;
  std::size_t bytes = 0;
};

enum class Fit {
  snug,  ///< A request passes over a segment that was made for a much larger one, which it would pin.
  any,
};

/// Splits segments into blocks and joins them again. It takes no lock and calls no driver. A free block is in the
/// heap's own list, for any stream; in the list of the one stream that may still be using it; or, if it is not pooled,
/// among the spent ones, which wait to be freed.
class Heap {
 public:
  /// What to ask the driver for, when no free block holds `bytes`. It grows with what the heap holds, since few
  /// large segments waste less between their blocks than many small ones, and the driver is then seldom asked.
  std::size_t segment_size_for(std::size_t bytes) const noexcept;

  FreeList& shared() noexcept { return shared_; }
  std::size_t used_bytes() const noexcept { return used_; }
  std::size_t reserved_bytes() const noexcept { return reserved_; }
  std::size_t spent_bytes() const noexcept { return spent_.bytes; }
  /// Whether growing by `bytes` would reserve more than twice the most that has been needed at once.
  bool is_bloated(std::size_t bytes) const noexcept;
  std::size_t pending_bytes() const noexcept { return reserved_ - used_ - shared_.bytes - spent_.bytes; }
  PoolStatistics statistics() const noexcept { return {used_, pending_bytes(), reserved_, peak_used_, peak_reserved_}; }
  void reset_peaks() noexcept;

  bool is_over_threshold() const noexcept { return reserved_ > options.release_threshold_bytes; }
  /// Whether it is, and has a segment to give back.
  bool has_surplus() const noexcept;

  /// A block of exactly `bytes`, a multiple of the alignment, with one reference. Null if the list has none.
  Block* take(FreeList& list, std::size_t bytes, Fit fit = Fit::snug);
  /// Adds a segment, and takes its first `bytes`.
  Block* add(std::unique_ptr<Segment> segment, std::size_t bytes);
  /// Whether that was the last reference. The block must then be given to a list, now or later.
  bool drop_reference(Block* block) noexcept;
  void give(FreeList& list, Block* block, std::uint64_t ready_after = 0) noexcept;
  /// For a block that no stream uses.
  void free(Block* block) noexcept { give(block->segment->pooled ? shared_ : spent_, block); }
  /// Moves to the shared list what a stream has passed.
  void promote(FreeList& list, std::uint64_t completed) noexcept;

  /// The segment that holds all these bytes, or null.
  const Segment* segment_of(backend::Address start, std::size_t bytes) const noexcept;
  /// The last segment that holds any of these bytes of the host's, or null.
  const Segment* segment_meeting(const std::byte* start, std::size_t bytes) const noexcept;
  /// The same for device addresses, but only whether there is one.
  bool meets(backend::Address start, std::size_t bytes) const noexcept;
  /// The block in use that holds this byte, or null.
  Block* block_of(backend::Address byte) const noexcept;

  /// Removes, for the caller to free, the spent segments; and those that are wholly in the shared list, while more than
  /// `keep` bytes are reserved.
  std::vector<std::unique_ptr<backend::Memory>> remove_free_segments(std::size_t keep = 0);
  /// Only the spent ones that are inert.
  void remove_inert_segments(std::vector<std::unique_ptr<backend::Memory>>& memory);

  PoolOptions options;
  /// What is being asked of the driver, and counts against the limit already.
  std::size_t claimed_bytes = 0;

 private:
  using Segments = std::multimap<backend::Address, std::unique_ptr<Segment>>;

  Segments::iterator remove_segment(Segments::iterator entry, std::vector<std::unique_ptr<backend::Memory>>& memory);
  /// In use or pending.
  std::size_t held_bytes() const noexcept { return reserved_ - shared_.bytes - spent_.bytes; }
  Block* new_block();
  Block* split_front(Block* whole, std::size_t bytes);
  void absorb_next(Block* block) noexcept;
  Block* hand_out(Block* block) noexcept;

  FreeList shared_;
  FreeList spent_;
  /// Another process's memory may be opened several times at one address.
  Segments segments_;
  std::map<std::uintptr_t, const Segment*> by_host_;
  std::deque<Block> nodes_;
  Block* spare_nodes_ = nullptr;
  std::size_t used_ = 0;
  std::size_t reserved_ = 0;
  std::size_t peak_used_ = 0;
  std::size_t peak_reserved_ = 0;
  /// Of what is not cached, as seen whenever a segment was added since the last trim.
  std::size_t peak_ = 0;
};

}  // namespace gantry::detail

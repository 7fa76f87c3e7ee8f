#include "api/src/heap.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/arithmetic.hpp"

namespace gantry::detail {
namespace {

/// Each tier's first bin holds this size and all below it.
constexpr std::array<std::size_t, tier_count> smallest{granule, 512 * kibibyte};

/// Segments are a multiple of this.
constexpr std::size_t segment_step = 2 * mebibyte;
/// The range of sizes for a segment that large requests have in common.
constexpr std::size_t least_common = 32 * mebibyte;
constexpr std::size_t most_common = 1024 * mebibyte;
constexpr std::size_t held_for_each_common = 8;

/// How many blocks are looked at for a closer fit than the first.
constexpr int most_tries = 8;

constexpr std::size_t tolerated_cache = 256 * mebibyte;

unsigned tier_of(std::size_t bytes) noexcept { return bytes <= smallest[1] ? 0 : 1; }

unsigned bin_of(unsigned tier, std::size_t bytes) noexcept {
  if (bytes <= smallest[tier]) return 0;
  const auto power = static_cast<unsigned>(std::bit_width(bytes)) - 1;
  const auto quarter = static_cast<unsigned>(bytes >> (power - 2)) % 4;
  return std::min((power - static_cast<unsigned>(std::countr_zero(smallest[tier]))) * 4 + quarter, bin_count - 1);
}

void bin(FreeList& list, Block* block) noexcept {
  const unsigned tier = block->segment->tier;
  const unsigned index = bin_of(tier, block->size);
  Block*& head = list.bins[tier][index];
  block->in_bin = {nullptr, head};
  if (head != nullptr) head->in_bin.previous = block;
  head = block;
  list.occupied[tier] |= std::uint64_t{1} << index;
  list.bytes += block->size;
}

void unbin(FreeList& list, Block* block) noexcept {
  const unsigned tier = block->segment->tier;
  const unsigned index = bin_of(tier, block->size);
  const auto [previous, next] = block->in_bin;
  (previous != nullptr ? previous->in_bin.next : list.bins[tier][index]) = next;
  if (next != nullptr) next->in_bin.previous = previous;
  if (list.bins[tier][index] == nullptr) list.occupied[tier] &= ~(std::uint64_t{1} << index);
  list.bytes -= block->size;
}

void insert(FreeList& list, Block* block) noexcept {
  bin(list, block);
  block->list = &list;
  block->by_age = {list.newest, nullptr};
  (list.newest != nullptr ? list.newest->by_age.next : list.oldest) = block;
  list.newest = block;
}

void remove(FreeList& list, Block* block) noexcept {
  unbin(list, block);
  const auto [previous, next] = block->by_age;
  (previous != nullptr ? previous->by_age.next : list.oldest) = next;
  (next != nullptr ? next->by_age.previous : list.newest) = previous;
  block->list = nullptr;
}

/// The least block that will do, or nearly. It lies in a common segment, or in one of at most `most_pinned` bytes.
Block* find_fit(const FreeList& list, std::size_t bytes, std::size_t most_pinned) noexcept {
  const unsigned tier = tier_of(bytes);
  for (std::uint64_t bins = list.occupied[tier] & (~std::uint64_t{0} << bin_of(tier, bytes)); bins != 0;
       bins &= bins - 1) {
    Block* best = nullptr;
    int tries = 0;
    for (Block* block = list.bins[tier][static_cast<unsigned>(std::countr_zero(bins))]; block != nullptr;
         block = block->in_bin.next) {
      const bool fits = block->size >= bytes && (block->segment->is_common || block->segment->size <= most_pinned);
      if (fits && (best == nullptr || block->size < best->size)) best = block;
      // Any block of a later bin is large enough.
      if (++tries >= most_tries && (best != nullptr || (block->size < bytes && std::popcount(bins) > 1))) break;
    }
    if (best != nullptr) return best;
  }
  return nullptr;
}

bool is_wholly_in(const Segment& segment, const FreeList& list) noexcept {
  return segment.first->list == &list && segment.first->size == segment.size;
}

std::uintptr_t number_of(const std::byte* pointer) noexcept { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace

std::size_t Heap::segment_size_for(std::size_t bytes) const noexcept {
  if (tier_of(bytes) == 0) return segment_step;
  // No spare room takes the heap past a quarter more than it has needed.
  const std::size_t fair = std::max(peak_used_, held_bytes() + bytes) / 4 * 5;
  const std::size_t wanted =
      std::min({held_bytes() / held_for_each_common, most_common, fair - std::min(fair, reserved_)});
  // A multiple of the request, in case more of that size follow.
  const std::size_t size = round_up(std::max(wanted / bytes, std::size_t{1}) * bytes, segment_step);
  return 2 * bytes <= least_common ? std::max(size, least_common) : size;
}

bool Heap::is_bloated(std::size_t bytes) const noexcept {
  return reserved_ + bytes > 2 * std::max(peak_, reserved_ - shared_.bytes + bytes) + tolerated_cache;
}

void Heap::reset_peaks() noexcept {
  peak_used_ = used_;
  peak_reserved_ = reserved_;
}

bool Heap::has_surplus() const noexcept {
  return is_over_threshold() &&
         std::ranges::any_of(segments_, [&](const auto& entry) { return is_wholly_in(*entry.second, shared_); });
}

Block* Heap::take(FreeList& list, std::size_t bytes, Fit fit) {
  const bool is_loose = fit == Fit::any && 2 * bytes > least_common;
  Block* block = find_fit(list, bytes, is_loose ? SIZE_MAX : std::max({2 * bytes, least_common, held_bytes() / 4}));
  if (block == nullptr) return nullptr;
  if (block->size > bytes) return hand_out(split_front(block, bytes));
  remove(list, block);
  return hand_out(block);
}

Block* Heap::add(std::unique_ptr<Segment> segment, std::size_t bytes) {
  Block* whole = new_block();
  whole->segment = segment.get();
  whole->size = segment->size;
  segment->first = whole;
  segment->heap = this;
  segment->tier = tier_of(bytes);
  segment->is_common = segment->size >= 2 * bytes;
  if (segment->host != nullptr) by_host_.emplace(number_of(segment->host), segment.get());
  segments_.emplace(whole->segment->address, std::move(segment));
  reserved_ += whole->size;
  peak_reserved_ = std::max(peak_reserved_, reserved_);
  peak_ = std::max(peak_, reserved_ - shared_.bytes);
  if (whole->size == bytes) return hand_out(whole);
  insert(shared_, whole);
  return hand_out(split_front(whole, bytes));
}

bool Heap::drop_reference(Block* block) noexcept {
  if (--block->references != 0) return false;
  used_ -= block->size;
  return true;
}

void Heap::give(FreeList& list, Block* block, std::uint64_t ready_after) noexcept {
  // Keeps the list sorted by age, and covers the neighbours that are joined to the block.
  if (list.newest != nullptr) ready_after = std::max(ready_after, list.newest->ready_after);
  if (Block* next = block->in_segment.next; next != nullptr && next->list == &list) {
    remove(list, next);
    absorb_next(block);
  }
  if (Block* previous = block->in_segment.previous; previous != nullptr && previous->list == &list) {
    remove(list, previous);
    absorb_next(previous);
    block = previous;
  }
  block->ready_after = ready_after;
  insert(list, block);
}

void Heap::promote(FreeList& list, std::uint64_t completed) noexcept {
  while (list.oldest != nullptr && list.oldest->ready_after <= completed) {
    Block* block = list.oldest;
    remove(list, block);
    give(shared_, block);
  }
}

const Segment* Heap::segment_of(backend::Address start, std::size_t bytes) const noexcept {
  const auto after = segments_.upper_bound(start);
  if (after == segments_.begin()) return nullptr;
  const Segment& segment = *std::prev(after)->second;
  const std::size_t offset = start - segment.address;
  return offset < segment.size && bytes <= segment.size - offset ? &segment : nullptr;
}

const Segment* Heap::segment_meeting(const std::byte* start, std::size_t bytes) const noexcept {
  const auto after = by_host_.lower_bound(number_of(start) + bytes);
  if (after == by_host_.begin()) return nullptr;
  const auto [first, segment] = *std::prev(after);
  return first + segment->size > number_of(start) ? segment : nullptr;
}

bool Heap::meets(backend::Address start, std::size_t bytes) const noexcept {
  const auto after = segments_.lower_bound(start + bytes);
  return after != segments_.begin() && std::prev(after)->first + std::prev(after)->second->size > start;
}

Block* Heap::block_of(backend::Address byte) const noexcept {
  const Segment* segment = segment_of(byte, 1);
  if (segment == nullptr) return nullptr;
  for (auto [entry, end] = segments_.equal_range(segment->address); entry != end; ++entry) {
    Block* block = entry->second->first;
    while (byte - segment->address >= block->offset + block->size) block = block->in_segment.next;
    if (block->references != 0) return block;
  }
  return nullptr;
}

std::vector<std::unique_ptr<backend::Memory>> Heap::remove_free_segments(std::size_t keep) {
  std::vector<std::unique_ptr<backend::Memory>> memory;
  const bool trims = reserved_ > keep;
  if (!trims && spent_.bytes == 0) return memory;
  memory.reserve(segments_.size());
  for (auto entry = segments_.begin(); entry != segments_.end();) {
    const Segment& segment = *entry->second;
    if (!is_wholly_in(segment, spent_) && (!is_wholly_in(segment, shared_) || reserved_ - spent_.bytes <= keep)) {
      ++entry;
      continue;
    }
    entry = remove_segment(entry, memory);
  }
  if (trims) peak_ = reserved_ - shared_.bytes;
  return memory;
}

void Heap::remove_inert_segments(std::vector<std::unique_ptr<backend::Memory>>& memory) {
  for (const Block* block = spent_.oldest; block != nullptr;) {
    const Segment& segment = *std::exchange(block, block->by_age.next)->segment;
    if (segment.is_inert) remove_segment(segments_.find(segment.address), memory);
  }
}

Heap::Segments::iterator Heap::remove_segment(Segments::iterator entry,
                                              std::vector<std::unique_ptr<backend::Memory>>& memory) {
  Segment& segment = *entry->second;
  memory.push_back(std::move(segment.memory));
  remove(*segment.first->list, segment.first);
  segment.first->in_segment.next = std::exchange(spare_nodes_, segment.first);
  reserved_ -= segment.size;
  by_host_.erase(number_of(segment.host));
  return segments_.erase(entry);
}

Block* Heap::new_block() {
  if (spare_nodes_ == nullptr) return &nodes_.emplace_back();
  Block* block = std::exchange(spare_nodes_, spare_nodes_->in_segment.next);
  block->offset = 0;
  block->in_segment = {};
  return block;
}

/// The rest keeps its node, and so its place among the free blocks by age.
Block* Heap::split_front(Block* whole, std::size_t bytes) {
  Block* front = new_block();
  front->segment = whole->segment;
  front->offset = whole->offset;
  front->size = bytes;
  Block* previous = std::exchange(whole->in_segment.previous, front);
  front->in_segment = {previous, whole};
  (previous != nullptr ? previous->in_segment.next : whole->segment->first) = front;

  unbin(*whole->list, whole);
  whole->offset += bytes;
  whole->size -= bytes;
  bin(*whole->list, whole);
  return front;
}

void Heap::absorb_next(Block* block) noexcept {
  Block* next = block->in_segment.next;
  block->size += next->size;
  block->in_segment.next = next->in_segment.next;
  if (next->in_segment.next != nullptr) next->in_segment.next->in_segment.previous = block;
  next->in_segment.next = std::exchange(spare_nodes_, next);
}

Block* Heap::hand_out(Block* block) noexcept {
  block->references = 1;
  used_ += block->size;
  peak_used_ = std::max(peak_used_, used_);
  return block;
}

}  // namespace gantry::detail

#include "api/src/heap.hpp"

#include <map>
#include <random>
#include <utility>

#include "tests/support/catch.hpp"

using namespace gantry::detail;

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// A heap over addresses with no memory behind them.
struct Paper {
  Block* allocate(FreeList& list, std::size_t bytes) {
    if (Block* block = heap.take(list, bytes)) return block;
    if (Block* block = heap.take(heap.shared(), bytes)) return block;
    auto segment = std::make_unique<Segment>();
    segment->size = heap.segment_size_for(bytes);
    segment->address = std::exchange(next_address, next_address + segment->size);
    return heap.add(std::move(segment), bytes);
  }

  void release(FreeList& list, Block* block, std::uint64_t ready_after = 0) {
    REQUIRE(heap.drop_reference(block));
    heap.give(list, block, ready_after);
  }

  Heap heap;
  std::uint64_t next_address = mebibyte;
};

}  // namespace

TEST_CASE("random blocks never overlap, and join into whole segments again", "[heap]") {
  Paper paper;
  FreeList stream;
  std::mt19937_64 random(7);
  std::map<std::uint64_t, Block*> live;
  std::size_t used = 0;
  for (std::uint64_t turn = 1; turn <= 20000; ++turn) {
    if (live.size() < 50 || random() % 2 == 0) {
      const std::size_t bytes = 256 * (1 + random() % (std::size_t{1} << (random() % 19)));
      Block* block = paper.allocate(stream, bytes);
      REQUIRE(block->size == bytes);
      const auto [entry, added] = live.emplace(block->address(), block);
      REQUIRE(added);
      REQUIRE((entry == live.begin() || std::prev(entry)->first + std::prev(entry)->second->size <= entry->first));
      REQUIRE((std::next(entry) == live.end() || entry->first + bytes <= std::next(entry)->first));
      REQUIRE(paper.heap.block_of(entry->first + bytes - 1) == block);
      used += bytes;
    } else {
      const auto entry = std::next(live.begin(), static_cast<long>(random() % live.size()));
      used -= entry->second->size;
      paper.release(random() % 2 == 0 ? stream : paper.heap.shared(), entry->second, turn);
      REQUIRE(paper.heap.block_of(entry->first) == nullptr);
      live.erase(entry);
    }
    if (turn % 100 == 0) paper.heap.promote(stream, turn - 50);
    REQUIRE((paper.heap.used_bytes() == used && paper.heap.pending_bytes() == stream.bytes));
  }
  for (const auto& [address, block] : live) paper.release(paper.heap.shared(), block);
  paper.heap.promote(stream, UINT64_MAX);
  paper.heap.remove_free_segments();
  CHECK(paper.heap.reserved_bytes() == 0);
}

TEST_CASE("a freed block serves the same request again, at any size", "[heap]") {
  for (const std::size_t bytes :
       {std::size_t{256}, mebibyte / 2, mebibyte / 2 + 256, 16 * mebibyte, 23 * mebibyte + 256, mebibyte << 21U}) {
    Paper paper;
    paper.release(paper.heap.shared(), paper.allocate(paper.heap.shared(), bytes));
    CHECK(paper.heap.take(paper.heap.shared(), bytes) != nullptr);
  }
}

TEST_CASE("joined blocks are shared only when the later of them is ready", "[heap]") {
  Paper paper;
  FreeList stream;
  Block* first = paper.allocate(stream, 256);
  Block* second = paper.allocate(stream, 256);
  paper.release(stream, first, 9);
  paper.release(stream, second, 5);
  paper.heap.promote(stream, 8);
  CHECK(stream.bytes == 512);
  paper.heap.promote(stream, 9);
  CHECK(stream.bytes == 0);
}

TEST_CASE("a small block is never cut from a large segment", "[heap]") {
  Paper paper;
  paper.release(paper.heap.shared(), paper.allocate(paper.heap.shared(), 1024 * mebibyte));
  CHECK(paper.heap.take(paper.heap.shared(), 256) == nullptr);
  CHECK(paper.heap.take(paper.heap.shared(), mebibyte) == nullptr);
}

TEST_CASE("buffers of mixed sizes that come and go waste little, and soon need no more segments", "[heap]") {
  Paper paper;
  std::mt19937_64 random(1);
  std::vector<Block*> live(256);
  int late_segments = 0;
  for (int turn = 0; turn < 20000; ++turn) {
    Block*& block = live[random() % live.size()];
    if (block != nullptr) paper.release(paper.heap.shared(), block);
    const std::size_t least = granule << (random() % 17);
    const std::size_t reserved = paper.heap.reserved_bytes();
    block = paper.allocate(paper.heap.shared(), least + random() % least / granule * granule);
    if (turn >= 2000 && paper.heap.reserved_bytes() != reserved) ++late_segments;
  }
  const gantry::PoolStatistics peaks = paper.heap.statistics();
  CHECK(peaks.peak_reserved_bytes <= peaks.peak_used_bytes / 4 * 5);
  CHECK(late_segments < 10);
}

TEST_CASE("buffers of one size leave no segment partly empty but the last", "[heap]") {
  Paper paper;
  for (int i = 0; i < 200; ++i) {
    paper.allocate(paper.heap.shared(), 100 * mebibyte);
    REQUIRE(paper.heap.reserved_bytes() <= paper.heap.used_bytes() / 8 * 9);
  }
}

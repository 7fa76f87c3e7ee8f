#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "api/src/box.hpp"
#include "base/arithmetic.hpp"

namespace gantry::detail {

/// How a large transfer of pageable memory is cut up and shared out.
struct StagingPlan {
  static constexpr std::size_t smallest_chunk = 512 * kibibyte;
  /// Below this, a pipeline has too few chunks to beat a driver's upload, or a download by the calling thread into its
  /// own cache.
  static constexpr std::size_t least_for_pipeline = 4 * smallest_chunk;
  static constexpr std::size_t most_threads = 12;
  static constexpr std::size_t least_to_demote = 8;
  /// Chunks grow only once there are about this many.
  static constexpr std::size_t least_chunks = 16;

  /// `largest_chunk` is the backend's, and `processors` what the process may use.
  static StagingPlan of_upload(const Box& box, std::size_t largest_chunk, std::size_t processors) noexcept {
    const bool has_helpers = processors >= 4;
    if (box.volume() <= (has_helpers ? 8 * largest_chunk : mebibyte)) {
      // Uploads in a row take a slot each, so none is in a core's cache.
      StagingPlan plan = in_one_slot(box, processors, processors > 1 ? Stores::streaming : Stores::cached);
      plan.prefers_driver = !has_helpers || box.volume() < mebibyte;
      return plan;
    }
    StagingPlan plan{box, std::clamp(std::bit_floor(box.volume() / least_chunks), smallest_chunk, largest_chunk)};
    plan.prefers_driver = box.volume() < least_for_pipeline;
    plan.threads = std::min({most_threads, processors, divide_up(plan.chunks.size(), 2)});
    plan.slots = 2 * plan.threads;
    // A slot is in its thread's cache only from its second use.
    plan.stores = plan.reuses_slots() ? Stores::cached : Stores::streaming;
    return plan;
  }

  static StagingPlan of_download(const Box& box, std::size_t largest_chunk, std::size_t processors) noexcept {
    if (processors >= least_to_demote && box.volume() <= 2 * largest_chunk)
      return in_one_slot(box, processors, Stores::demoting);
    // Each chunk is waited for, so the largest pay to be larger than an upload's.
    StagingPlan plan{box,
                     std::clamp(std::bit_ceil(box.volume() / least_chunks), std::min(smallest_chunk, largest_chunk / 4),
                                std::max(2 * mebibyte, largest_chunk))};
    const bool is_shared = box.volume() >= least_for_pipeline;
    plan.threads = is_shared ? std::min({most_threads, processors, plan.chunks.size()}) : 1;
    plan.slots = std::min(2 * plan.threads, plan.chunks.size());
    // A chunk falls to any thread, and on some hosts cached stores take three times as long where another core wrote
    // last. There, the next transfer into a slot also takes four times as long while a core's own cache holds it.
    // Moving it out pays if it fits there, and if enough threads share the cost.
    const bool demotes = !plan.reuses_slots() && plan.chunk_bytes <= mebibyte && plan.threads >= least_to_demote;
    plan.stores = !is_shared ? Stores::cached : demotes ? Stores::demoting : Stores::streaming;
    return plan;
  }

  /// One transfer crosses the bus, and the threads share only the copy on the host. That loses the overlap of the two,
  /// but threads that enqueue hold each other up for longer.
  static StagingPlan in_one_slot(const Box& box, std::size_t processors, Stores stores) noexcept {
    StagingPlan plan{box, 128 * kibibyte};
    plan.threads = std::min({most_threads, processors, plan.chunks.size()});
    plan.slots = 1;
    plan.stores = stores;
    return plan;
  }

  unsigned helpers() const noexcept { return static_cast<unsigned>(threads - 1); }
  bool is_pipeline() const noexcept { return slots > 1; }
  /// Of a pipeline. Then each thread has two of its own.
  bool reuses_slots() const noexcept { return chunks.size() > slots; }

  Box box;
  std::size_t chunk_bytes;
  Pieces chunks = Pieces::of_at_most(box, chunk_bytes);
  std::size_t threads = 0;
  std::size_t slots = 0;
  Stores stores = Stores::cached;
  /// Where that can take the upload.
  bool prefers_driver = false;
};

}  // namespace gantry::detail

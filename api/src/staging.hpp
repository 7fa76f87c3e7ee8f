#pragma once

#include <cstddef>

#include "api/src/side.hpp"
#include "api/src/stream_state.hpp"
#include "base/arithmetic.hpp"

// Pageable memory reaches the device through pinned memory, where its rows lie without gaps. One thread cannot copy as
// fast as the bus does, so large transfers are cut into chunks, which several threads share. See `StagingPlan`.
namespace gantry::detail {

/// Up to this, an upload does not wait for its stream, and a download is the calling thread's alone.
constexpr std::size_t most_in_one_piece = mebibyte;

/// Returns when `from` may be reused.
void stage_upload(StreamState& stream, const Side& from, const Side& to, const Box& box);

/// Returns when the data is there.
void stage_download(StreamState& stream, const Side& from, const Side& to, const Box& box);

/// From one device to another. Returns when `from` has been read, and the rest is enqueued on `receiver`.
void stage_across(StreamState& sender, const Side& from, StreamState& receiver, const Side& to, const Box& box);

}  // namespace gantry::detail

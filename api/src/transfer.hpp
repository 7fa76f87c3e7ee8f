#pragma once

#include <cstddef>

#include <gantry/detail/memory.hpp>

#include "api/src/side.hpp"
#include "api/src/stream_state.hpp"

namespace gantry::detail {

/// Validates a copy of elements of `size` bytes, and routes it.
void copy(StreamState& stream, const Range& from, const Range& to, std::size_t size);

/// Sends a valid copy the way that suits its two sides.
void route(StreamState& stream, const Side& from, const Side& to, const Box& box);

/// Makes the later work of `behind` wait for all that `ahead` has now. They are of one device, or of related ones.
void follow(StreamState& ahead, StreamState& behind);

/// As `StreamRef::send`.
void send(StreamState& sender, const Range& from, StreamState& receiver, const Range& to, std::size_t size);

}  // namespace gantry::detail

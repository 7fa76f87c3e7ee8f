#pragma once

#include <cstddef>
#include <span>

#include <gantry/detail/memory.hpp>

#include "api/src/stream_state.hpp"

namespace gantry::detail {

/// Validates a copy of elements of `size` bytes, and sends it the way that suits its two sides.
void copy(StreamState& stream, const Range& from, const Range& to, std::size_t size);

void fill(StreamState& stream, const Range& to, std::span<const std::byte> value);

}  // namespace gantry::detail

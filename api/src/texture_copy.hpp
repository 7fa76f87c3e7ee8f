#pragma once

#include <gantry/texture.hpp>

#include "api/src/side.hpp"
#include "api/src/stream_state.hpp"

namespace gantry::detail {

/// Validates the copy, and enqueues it by the best route.
void copy_texels(StreamState& stream, const Elements& elements, const TextureRegion& region, bool to_array);
void copy_texels(StreamState& stream, const TextureRegion& from, const TextureRegion& to);

/// `copy_directly`, where a side is an array and the backend can take the other as it is.
void copy_texels_directly(StreamState& stream, const Side& from, const Side& to, const Box& box,
                          const char* uncapturable);

}  // namespace gantry::detail

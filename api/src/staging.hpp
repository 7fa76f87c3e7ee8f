#pragma once

#include <cstddef>

#include "api/src/stream_state.hpp"
#include "backends/contract/stream.hpp"

// Pageable memory reaches the device through pinned memory. One thread cannot copy as fast as the bus does, so large
// transfers are cut into chunks, which several threads move through two pinned slots each.
namespace gantry::detail {

/// Returns when `from` may be reused. `to_pointer` is the destination as the program holds it, for a capture to retain.
void stage_upload(StreamState& stream, const std::byte* from, const void* to_pointer, std::size_t bytes);

/// Returns when the data is there.
void stage_download(StreamState& stream, const void* from_pointer, std::byte* to, std::size_t bytes);

/// A device pointer is the address itself.
inline backend::Address address_of(const void* device_pointer) noexcept {
  return reinterpret_cast<std::uintptr_t>(device_pointer);
}

}  // namespace gantry::detail

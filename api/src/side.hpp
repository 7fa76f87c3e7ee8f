#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <gantry/detail/memory.hpp>

#include "api/src/box.hpp"
#include "api/src/device_state.hpp"

namespace gantry::detail {

/// A device pointer is the address itself.
inline backend::Address address_of(const void* device_pointer) noexcept {
  return reinterpret_cast<std::uintptr_t>(device_pointer);
}

/// One side of a copy, or the target of a fill.
struct Side {
  /// Null if the host cannot reach it.
  std::byte* host = nullptr;
  /// 0 for pageable memory.
  backend::Address address = 0;
  /// Pageable or pinned, be it named by the host's pointer or by a view.
  bool in_host_memory = false;
  Pitches pitches{};
  /// For texels, these stand in place of all the above. Here too, x counts bytes.
  TextureArrayState* array = nullptr;
  std::uint32_t level = 0;
  Position first{};

  bool is_pageable() const noexcept { return address == 0 && array == nullptr; }

  Side at(const Piece& piece) const noexcept {
    if (array != nullptr)
      return {
          .array = array, .level = level, .first = {first.x + piece.byte, first.y + piece.row, first.z + piece.slice}};
    const std::size_t offset = piece.offset(pitches);
    return {host != nullptr ? host + offset : nullptr, is_pageable() ? 0 : address + offset, in_host_memory, pitches};
  }
};

/// The bytes in a run of elements that the device may use, or the host's. For a pitched range, without its gaps.
std::size_t checked_bytes(DeviceState& device, const Range& range, std::size_t size);

// These take a checked range that is not empty.
Box box_of(const Range& range, std::size_t size) noexcept;
/// A range that is not pitched holds the box without gaps.
Side side_of(DeviceState& device, const Range& range, const Box& box);

}  // namespace gantry::detail

#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <type_traits>

#include <gantry/device.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>

namespace gantry::detail {

/// What the driver wrote, and then zeros.
using AttributeBytes = std::array<std::byte, 64>;

GANTRY_API AttributeBytes read_pointer_attribute(Device device, std::string_view vendor, const void* pointer, int which,
                                                 Location where);

template <class T>
T attribute_as(const AttributeBytes& bytes) noexcept {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof bytes, "no attribute has this type");
  T value{};
  std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof(T));
  return value;
}

}  // namespace gantry::detail

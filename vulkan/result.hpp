#pragma once

#include <volk.h>

#include <bit>
#include <cstdint>
#include <string_view>

#include "backends/contract/status.hpp"

namespace gantry::vulkan {

using backend::fail;
using backend::Failure;
using backend::guarded;
using backend::Status;

ErrorDetails describe(int code, std::string_view doing);

inline void check(VkResult result, std::string_view doing) {
  if (result < VK_SUCCESS) [[unlikely]]
    throw Failure(describe(result, doing));
}

inline void require(const Status& status) {
  if (!status.ok()) throw Failure(status.failure());
}

template <class Handle>
std::uint64_t as_handle(Handle handle) noexcept {
  return std::bit_cast<std::uint64_t>(handle);
}

/// A zeroed Vulkan structure of the given type.
template <class Structure>
Structure make(VkStructureType type) noexcept {
  Structure structure{};
  structure.sType = type;
  return structure;
}

/// Links `added` into the `pNext` chain that starts at `head`.
template <class Head, class Structure>
void chain(Head& head, Structure& added) noexcept {
  added.pNext = const_cast<void*>(static_cast<const void*>(head.pNext));
  head.pNext = &added;
}

}  // namespace gantry::vulkan

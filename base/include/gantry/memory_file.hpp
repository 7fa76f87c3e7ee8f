#pragma once

#include <cstddef>

namespace gantry {

/// Device memory as Vulkan exports it, with `VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT`.
struct MemoryFile {
  int descriptor = -1;
  /// Its `allocationSize`.
  std::size_t allocation_bytes = 0;
  /// Whether it was allocated for one buffer, with `VkMemoryDedicatedAllocateInfo`.
  bool dedicated = false;
};

}  // namespace gantry

#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): Vulkan's handles point to these, so no header of its own is needed.
struct VkDevice_T;
struct VkDeviceCreateInfo;
struct VkPhysicalDevice_T;
// NOLINTEND(readability-identifier-naming)

namespace gantry::vulkan {

/// A device that the program has made, with no allocation callbacks.
struct DeviceDescription {
  VkPhysicalDevice_T* physical_device = nullptr;
  VkDevice_T* device = nullptr;
  /// What it was created from, which is read during the call. Gantry uses only the features and extensions that this
  /// enables, and needs `timelineSemaphore` and `bufferDeviceAddress`.
  const VkDeviceCreateInfo* create_info = nullptr;
  /// Of the program's instance: 1.2 or later.
  std::uint32_t api_version = 0;
  /// One with compute.
  std::uint32_t queue_family = 0;
  /// Gantry submits to these, from threads of its own too.
  std::vector<std::uint32_t> queue_indices{0};
  /// If the program uses any of those queues too, it holds this meanwhile, as Gantry does. It must not call Gantry
  /// while it does.
  std::mutex* queue_mutex = nullptr;
};

}  // namespace gantry::vulkan

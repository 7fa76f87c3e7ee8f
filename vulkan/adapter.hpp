#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gantry/properties.hpp>

#include "vulkan/result.hpp"

namespace gantry::vulkan {

/// The most bytes of push constants that the backend uses, however many the device has.
constexpr std::size_t most_push_bytes = 256;

/// What is known of a physical device before it is opened.
struct Adapter {
  explicit Adapter(VkPhysicalDevice physical);

  bool has_extension(std::string_view name) const;

  VkPhysicalDevice handle;
  /// What it lacks of what the backend needs; empty if it can be opened.
  std::string unfit;
  /// The version in use, which both the device and the backend know.
  std::uint32_t api = 0;
  std::vector<std::string> extensions;
  VkPhysicalDeviceLimits limits{};
  VkSubgroupFeatureFlags subgroup_operations = 0;
  VkPhysicalDeviceMemoryProperties memory{};
  std::uint32_t queue_family = 0;
  VkQueueFamilyProperties queues{};
  /// The largest device-local heap.
  std::uint32_t device_heap = 0;
  DeviceProperties properties;
};

}  // namespace gantry::vulkan

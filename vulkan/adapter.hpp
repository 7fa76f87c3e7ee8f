#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gantry/properties.hpp>
#include <gantry/vulkan_device.hpp>

#include "vulkan/result.hpp"

namespace gantry::vulkan {

/// The most bytes of push constants that the backend uses, however many the device has.
constexpr std::uint32_t most_push_bytes = 256;
/// Of a CUDA C++ kernel, whose parameters go through memory if push constants will not do.
constexpr std::size_t most_parameter_bytes = 4096;

/// The modes that a kernel may ask for, for 32 and 64 bits.
struct FloatControls {
  std::array<bool, 2> preserves_specials;
  std::array<bool, 2> preserves_denormals;
  std::array<bool, 2> rounds_to_even;
  /// Whether all three may be asked for 16 bits too.
  bool halves;
  /// See `ptx::Target`.
  bool ieee_arithmetic = false;
};

/// What is known of a physical device before it is opened.
struct Adapter {
  Adapter(VkInstance own_instance, VkPhysicalDevice physical);
  /// As far as the program's device has it enabled. Throws if the description cannot be right.
  explicit Adapter(const DeviceDescription& description);

  bool has_extension(std::string_view name) const;

  /// Null if it is the program's.
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice handle;
  /// What it lacks of what the backend needs; empty if it can be opened.
  std::string unfit;
  /// The version in use, which both the device and the backend know.
  std::uint32_t api = 0;
  std::vector<std::string> extensions;
  VkPhysicalDeviceLimits limits{};
  std::uint32_t push_bytes = 0;
  FloatControls float_controls{};
  VkSubgroupFeatureFlags subgroup_operations = 0;
  /// Whether a block of any size may ask for subgroups of 32, and the driver knows maximal reconvergence.
  bool offers_warps = false;
  VkPhysicalDeviceMemoryProperties memory{};
  std::uint32_t queue_family = 0;
  VkQueueFamilyProperties queues{};
  /// One that only transfers, if there are any such queues.
  std::uint32_t copy_family = 0;
  std::uint32_t copy_queue_count = 0;
  /// The largest device-local heap.
  std::uint32_t device_heap = 0;
  /// Host memory is imported in multiples of this; 0 if it cannot be.
  std::size_t import_alignment = 0;
  std::size_t most_buffer_bytes = 0;
  DeviceProperties properties;
};

}  // namespace gantry::vulkan

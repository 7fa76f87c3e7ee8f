#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "vulkan/adapter.hpp"
#include "vulkan/reconvergence.hpp"
#include "vulkan/result.hpp"

namespace gantry::vulkan {

/// The chain of feature structures, which points into itself and so cannot be copied.
struct FeatureChain {
  explicit FeatureChain(const Adapter& adapter);
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;
  ~FeatureChain() = default;

  VkPhysicalDeviceFeatures2 head;
  VkPhysicalDeviceVulkan11Features v11;
  VkPhysicalDeviceVulkan12Features v12;
  VkPhysicalDeviceVulkan13Features v13;
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR shared_layout;
  VkPhysicalDeviceShaderClockFeaturesKHR clock;
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables;
  ReconvergenceFeatures reconvergence;
};

/// What the backend needs and the chain lacks; empty if it has all.
std::string_view find_missing(const FeatureChain& features) noexcept;

/// Those that a device was created with.
void read_features(const VkDeviceCreateInfo& info, FeatureChain& features) noexcept;

/// Turns on, in `enabled`, what is offered of what the backend needs and a compute shader can use. Returns the SPIR-V
/// capabilities that modules may then declare.
std::vector<std::uint32_t> enable_features(const Adapter& adapter, FeatureChain& offered, FeatureChain& enabled);

}  // namespace gantry::vulkan

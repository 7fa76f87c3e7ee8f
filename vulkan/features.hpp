#pragma once

#include <cstdint>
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

/// Turns on, in `enabled`, what the backend needs and all that a compute shader can use. Returns the SPIR-V
/// capabilities that modules may then declare.
std::vector<std::uint32_t> enable_features(const Adapter& adapter, FeatureChain& enabled);

}  // namespace gantry::vulkan

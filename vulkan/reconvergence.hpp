#pragma once

#include <cstdint>
#include <vector>

#include "vulkan/result.hpp"

// VK_KHR_shader_maximal_reconvergence, which is newer than the headers and the validator of some distributions.
namespace gantry::vulkan {

constexpr const char* reconvergence_extension = "VK_KHR_shader_maximal_reconvergence";

struct ReconvergenceFeatures {
  VkStructureType type = static_cast<VkStructureType>(1000434000);
  void* pNext = nullptr;  // NOLINT(readability-identifier-naming): `chain` knows it by Vulkan's name.
  VkBool32 enabled = VK_FALSE;
};

/// Adds the execution mode to a module with one entry point, after it has been validated.
void require_maximal_reconvergence(std::vector<std::uint32_t>& module);

}  // namespace gantry::vulkan

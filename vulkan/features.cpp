#include "vulkan/features.hpp"

#include <array>
#include <spirv.hpp>
#include <utility>

namespace gantry::vulkan {
namespace {

using namespace spv;

struct Row {
  VkBool32& (*flag)(FeatureChain&);
  /// `CapabilityShader` where the feature brings none of its own.
  Capability capability = CapabilityShader;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): a member's path cannot be put in parentheses.
#define GANTRY_FLAG(member) [](FeatureChain& features) -> VkBool32& { return features.member; }
constexpr auto rows = std::to_array<Row>({
    {GANTRY_FLAG(v12.timelineSemaphore)},
    {GANTRY_FLAG(v12.bufferDeviceAddress), CapabilityPhysicalStorageBufferAddresses},
    {GANTRY_FLAG(head.features.shaderFloat64), CapabilityFloat64},
    {GANTRY_FLAG(head.features.shaderInt64), CapabilityInt64},
    {GANTRY_FLAG(head.features.shaderInt16), CapabilityInt16},
    {GANTRY_FLAG(v11.storageBuffer16BitAccess), CapabilityStorageBuffer16BitAccess},
    {GANTRY_FLAG(v11.uniformAndStorageBuffer16BitAccess), CapabilityUniformAndStorageBuffer16BitAccess},
    {GANTRY_FLAG(v11.storagePushConstant16), CapabilityStoragePushConstant16},
    {GANTRY_FLAG(v11.variablePointersStorageBuffer), CapabilityVariablePointersStorageBuffer},
    {GANTRY_FLAG(v11.variablePointers), CapabilityVariablePointers},
    {GANTRY_FLAG(v12.storageBuffer8BitAccess), CapabilityStorageBuffer8BitAccess},
    {GANTRY_FLAG(v12.uniformAndStorageBuffer8BitAccess), CapabilityUniformAndStorageBuffer8BitAccess},
    {GANTRY_FLAG(v12.storagePushConstant8), CapabilityStoragePushConstant8},
    {GANTRY_FLAG(v12.shaderFloat16), CapabilityFloat16},
    {GANTRY_FLAG(v12.shaderInt8), CapabilityInt8},
    {GANTRY_FLAG(v12.shaderBufferInt64Atomics), CapabilityInt64Atomics},
    {GANTRY_FLAG(v12.shaderSharedInt64Atomics)},
    {GANTRY_FLAG(v12.scalarBlockLayout)},
    {GANTRY_FLAG(v12.shaderSubgroupExtendedTypes)},
    {GANTRY_FLAG(v12.subgroupBroadcastDynamicId)},
    {GANTRY_FLAG(v12.vulkanMemoryModel), CapabilityVulkanMemoryModel},
    {GANTRY_FLAG(v12.vulkanMemoryModelDeviceScope), CapabilityVulkanMemoryModelDeviceScope},
    {GANTRY_FLAG(v13.maintenance4)},
    {GANTRY_FLAG(v13.shaderZeroInitializeWorkgroupMemory)},
    {GANTRY_FLAG(atomic_float.shaderBufferFloat32Atomics)},
    {GANTRY_FLAG(atomic_float.shaderBufferFloat32AtomicAdd), CapabilityAtomicFloat32AddEXT},
    {GANTRY_FLAG(atomic_float.shaderBufferFloat64Atomics)},
    {GANTRY_FLAG(atomic_float.shaderBufferFloat64AtomicAdd), CapabilityAtomicFloat64AddEXT},
    {GANTRY_FLAG(atomic_float.shaderSharedFloat32Atomics)},
    {GANTRY_FLAG(atomic_float.shaderSharedFloat32AtomicAdd)},
    {GANTRY_FLAG(atomic_float.shaderSharedFloat64Atomics)},
    {GANTRY_FLAG(atomic_float.shaderSharedFloat64AtomicAdd)},
});
#undef GANTRY_FLAG

constexpr auto subgroup_rows = std::to_array<std::pair<VkSubgroupFeatureFlags, Capability>>({
    {VK_SUBGROUP_FEATURE_BASIC_BIT, CapabilityGroupNonUniform},
    {VK_SUBGROUP_FEATURE_VOTE_BIT, CapabilityGroupNonUniformVote},
    {VK_SUBGROUP_FEATURE_ARITHMETIC_BIT, CapabilityGroupNonUniformArithmetic},
    {VK_SUBGROUP_FEATURE_BALLOT_BIT, CapabilityGroupNonUniformBallot},
    {VK_SUBGROUP_FEATURE_SHUFFLE_BIT, CapabilityGroupNonUniformShuffle},
    {VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT, CapabilityGroupNonUniformShuffleRelative},
    {VK_SUBGROUP_FEATURE_CLUSTERED_BIT, CapabilityGroupNonUniformClustered},
    {VK_SUBGROUP_FEATURE_QUAD_BIT, CapabilityGroupNonUniformQuad},
});

}  // namespace

FeatureChain::FeatureChain(std::uint32_t api, bool with_atomic_float)
    : head(make<decltype(head)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)),
      v11(make<decltype(v11)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES)),
      v12(make<decltype(v12)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)),
      v13(make<decltype(v13)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)),
      atomic_float(make<decltype(atomic_float)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT)) {
  chain(head, v11);
  chain(head, v12);
  if (api >= VK_API_VERSION_1_3) chain(head, v13);
  if (with_atomic_float) chain(head, atomic_float);
}

std::vector<std::uint32_t> enable_features(FeatureChain& offered, VkSubgroupFeatureFlags subgroups,
                                           FeatureChain& enabled) {
  std::vector<std::uint32_t> capabilities{CapabilityMatrix, CapabilityShader, CapabilityShaderNonUniform};
  for (const Row& row : rows) {
    if (row.flag(offered) == VK_FALSE) continue;
    row.flag(enabled) = VK_TRUE;
    capabilities.push_back(row.capability);
  }
  for (const auto& [bit, capability] : subgroup_rows) {
    if ((subgroups & bit) != 0) capabilities.push_back(capability);
  }
  return capabilities;
}

}  // namespace gantry::vulkan

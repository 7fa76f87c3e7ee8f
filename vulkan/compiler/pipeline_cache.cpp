#include "vulkan/compiler/pipeline_cache.hpp"

#include <string>

// Each pipeline has a `VkPipelineCache` and an entry of its own. So nothing is left to save at exit, processes have
// nothing to merge, and what is no longer used ages out with the other entries.
namespace gantry::vulkan {
namespace {

using OwnedCache = Owned<VkPipelineCache, &Table::vkCreatePipelineCache, &Table::vkDestroyPipelineCache>;

/// Some drivers crash on another version's data, so the key names the driver in every way there is. Within an entry the
/// driver matches pipelines itself, so state that the key leaves out can cost time but not correctness.
Digest key_for(const Context& context, const VkPipelineShaderStageCreateInfo& stage,
               std::span<const std::uint32_t> spirv) {
  VkPhysicalDeviceProperties device{};
  vkGetPhysicalDeviceProperties(context.adapter.handle, &device);
  Hasher key;
  key.add("Vulkan pipeline", std::span(device.pipelineCacheUUID), device.vendorID, device.deviceID,
          device.driverVersion, context.adapter.properties.driver, spirv, stage.pName, stage.flags);
  if (const VkSpecializationInfo* constants = stage.pSpecializationInfo) {
    key.add(std::string_view(static_cast<const char*>(constants->pData), constants->dataSize));
    for (const auto& entry : std::span(constants->pMapEntries, constants->mapEntryCount)) key.add(entry.constantID);
  }
  return key.digest();
}

/// A null handle if the driver refuses, and the pipeline is then made without one.
OwnedCache create_cache(const Context& context, std::string_view contents) {
  auto info = make<VkPipelineCacheCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO);
  info.initialDataSize = contents.size();
  info.pInitialData = contents.data();
  VkPipelineCache cache = VK_NULL_HANDLE;
  if (context.vk.vkCreatePipelineCache(context.device, &info, nullptr, &cache) != VK_SUCCESS) cache = VK_NULL_HANDLE;
  return {context, cache};
}

void store_if_changed(const Context& context, VkPipelineCache cache, const Digest& key, std::size_t stored_bytes) {
  std::size_t bytes = 0;
  if (context.vk.vkGetPipelineCacheData(context.device, cache, &bytes, nullptr) != VK_SUCCESS) return;
  // A driver that caches nothing gives a bare header.
  if (bytes == stored_bytes || bytes <= sizeof(VkPipelineCacheHeaderVersionOne)) return;
  std::string contents(bytes, '\0');
  if (context.vk.vkGetPipelineCacheData(context.device, cache, &bytes, contents.data()) == VK_SUCCESS)
    context.cache.put(key, std::string_view(contents).substr(0, bytes));
}

}  // namespace

VkPipeline create_cached_pipeline(const Context& context, const VkComputePipelineCreateInfo& info,
                                  std::span<const std::uint32_t> spirv, std::string_view doing) {
  const Digest key = key_for(context, info.stage, spirv);
  const std::string stored = context.cache.get(key).value_or("");
  const OwnedCache cache = create_cache(context, stored);
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(context.vk.vkCreateComputePipelines(context.device, cache.get(), 1, &info, nullptr, &pipeline), doing);
  if (cache.get() != VK_NULL_HANDLE) store_if_changed(context, cache.get(), key, stored.size());
  return pipeline;
}

}  // namespace gantry::vulkan

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "backends/contract/cache.hpp"
#include "vulkan/adapter.hpp"
#include "vulkan/features.hpp"
#include "vulkan/result.hpp"

namespace gantry::vulkan {

/// A `VkDevice` with its functions and queues.
struct Context {
  Context(const Adapter& physical, backend::Cache& disk_cache);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  bool allows(std::uint32_t spirv_capability) const;

  const Adapter& adapter;
  backend::Cache& cache;
  VkDevice device = VK_NULL_HANDLE;
  VolkDeviceTable vk{};
  std::vector<VkQueue> queues;
  /// This many of the last queues have the higher priority.
  std::uint32_t urgent_queues = 0;
  std::vector<std::uint32_t> spirv_capabilities;
  FeatureChain enabled;
  /// False on a driver that was caught ending long loops early.
  bool loops_are_safe = true;
  /// False on one that was caught rounding twice in an fma.
  bool fuses = true;
};

/// Owns one object of a device. `create` and `destroy` are members of the function table.
template <class Handle, auto create, auto destroy>
class Owned {
 public:
  template <class Info>
  Owned(const Context& context, const Info& info, const char* doing) : context_(context) {
    check((context.vk.*create)(context.device, &info, nullptr, &handle_), doing);
  }
  Owned(const Context& context, Handle created) noexcept : context_(context), handle_(created) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { (context_.vk.*destroy)(context_.device, handle_, nullptr); }

  Handle get() const noexcept { return handle_; }

 private:
  const Context& context_;
  Handle handle_ = VK_NULL_HANDLE;
};

using Table = VolkDeviceTable;
using OwnedBuffer = Owned<VkBuffer, &Table::vkCreateBuffer, &Table::vkDestroyBuffer>;
using OwnedCommandPool = Owned<VkCommandPool, &Table::vkCreateCommandPool, &Table::vkDestroyCommandPool>;
using OwnedFence = Owned<VkFence, &Table::vkCreateFence, &Table::vkDestroyFence>;
using OwnedLayout = Owned<VkPipelineLayout, &Table::vkCreatePipelineLayout, &Table::vkDestroyPipelineLayout>;
using OwnedMemory = Owned<VkDeviceMemory, &Table::vkAllocateMemory, &Table::vkFreeMemory>;
using OwnedPipeline = Owned<VkPipeline, &Table::vkCreateComputePipelines, &Table::vkDestroyPipeline>;
using OwnedQueryPool = Owned<VkQueryPool, &Table::vkCreateQueryPool, &Table::vkDestroyQueryPool>;
using OwnedSemaphore = Owned<VkSemaphore, &Table::vkCreateSemaphore, &Table::vkDestroySemaphore>;
using OwnedShader = Owned<VkShaderModule, &Table::vkCreateShaderModule, &Table::vkDestroyShaderModule>;

}  // namespace gantry::vulkan

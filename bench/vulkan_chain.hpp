#pragma once

#include <array>
#include <span>

#include "bench/files.hpp"
#include "bench/step.hpp"
#include "bench/vulkan_device.hpp"

namespace bench {

/// The steps of step.comp and their state, as a careful user would write them: with barriers over the compute stage
/// alone.
class VulkanChain {
 public:
  explicit VulkanChain(VulkanDevice& device)
      : device_(device),
        state_(device.create_buffer(state_bytes, false)),
        readable_(device.create_buffer(state_bytes, true)) {
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Arguments)};
    auto info = make<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    info.pushConstantRangeCount = 1;
    info.pPushConstantRanges = &range;
    layout_ = device.create(vkCreatePipelineLayout, vkDestroyPipelineLayout, info);
    pipeline_ = device.create_pipeline(contents_of(own_file("step.spv")), layout_);
  }

  /// The first adds `first`, and each later one 1 more.
  void write_steps(VkCommandBuffer commands, unsigned count, unsigned first = 0) const {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
    for (unsigned i = 0; i < count; ++i) {
      const Arguments arguments{state_.address, {step_threads, step_factor, first + i}};
      barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
      vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments, &arguments);
      vkCmdDispatch(commands, 1, 1, 1);
    }
  }

  void write_reading(VkCommandBuffer commands) const {
    const VkBufferCopy whole{0, 0, state_bytes};
    barrier(commands, all, all);
    vkCmdCopyBuffer(commands, state_.handle, readable_.handle, 1, &whole);
    barrier(commands, all, all | VK_PIPELINE_STAGE_HOST_BIT);
  }

  void write_clearing(VkCommandBuffer commands) const {
    vkCmdFillBuffer(commands, state_.handle, 0, state_bytes, 0);
    barrier(commands, all, all);
  }

  /// What the last reading found.
  std::span<const std::uint32_t> read() const { return {static_cast<std::uint32_t*>(readable_.mapped), step_threads}; }

  std::uint32_t first_result(unsigned added) const {
    VkCommandBuffer commands = device_.create_commands(device_.computing());
    VulkanDevice::record(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, [&] {
      write_clearing(commands);
      write_steps(commands, 1, added);
      write_reading(commands);
    });
    VulkanDevice::submit(device_.computing(), commands);
    device_.spin(device_.computing());
    return read().back();
  }

  static void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to) {
    const bool computes = from == VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    auto memory = make<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
    memory.srcAccessMask = computes ? VK_ACCESS_SHADER_WRITE_BIT : VK_ACCESS_MEMORY_WRITE_BIT;
    memory.dstAccessMask = memory.srcAccessMask | (computes ? VK_ACCESS_SHADER_READ_BIT : VK_ACCESS_MEMORY_READ_BIT);
    vkCmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
  }

 private:
  struct Arguments {
    VkDeviceAddress state;
    std::array<std::uint32_t, 4> numbers;
  };

  static constexpr VkDeviceSize state_bytes = step_threads * sizeof(std::uint32_t);
  static constexpr VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

  VulkanDevice& device_;
  VulkanDevice::Buffer state_;
  VulkanDevice::Buffer readable_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
};

}  // namespace bench

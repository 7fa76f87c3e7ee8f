#define VOLK_IMPLEMENTATION
#include <volk.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <functional>
#include <stdexcept>
#include <string>

#include "bench/subject.hpp"

namespace bench {
namespace {

constexpr VkDeviceSize state_bytes = step_threads * sizeof(std::uint32_t);

void check(VkResult result) {
  if (result < VK_SUCCESS) throw std::runtime_error("a raw Vulkan call failed with " + std::to_string(result));
}

template <class Structure>
Structure make(VkStructureType type, void* next = nullptr) {
  Structure structure{};
  structure.sType = type;
  structure.pNext = next;
  return structure;
}

/// Written as a careful user would: one command buffer, recorded once, with barriers over the compute stage alone.
class RawVulkan final : public Replayer {
 public:
  explicit RawVulkan(const gantry::Uuid& gpu) {
    open(gpu);
    state_ = create_buffer(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT).first;
    const auto [readable, memory] =
        create_buffer(VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(vkMapMemory(device_, memory, 0, state_bytes, 0, &mapped_));
    chain_ = record([&](VkCommandBuffer commands) { record_chain(commands); });
    taking_ = record([&, to = readable](VkCommandBuffer commands) {
      const VkBufferCopy whole{0, 0, state_bytes};
      barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
      vkCmdCopyBuffer(commands, state_, to, 1, &whole);
      barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
      vkCmdFillBuffer(commands, state_, 0, state_bytes, 0);
      barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
              VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT);
    });
  }

  void replay(unsigned count) override {
    for (unsigned i = 0; i < count; ++i) submit(chain_);
  }

  void wait() override { check(vkQueueWaitIdle(queue_)); }

  std::vector<std::uint32_t> take_state() override {
    submit(taking_);
    wait();
    const auto* words = static_cast<const std::uint32_t*>(mapped_);
    return {words, words + step_threads};
  }

 private:
  /// Destroys in the reverse order of making.
  struct Cleanup : std::vector<std::function<void()>> {
    Cleanup() = default;
    Cleanup(const Cleanup&) = delete;
    Cleanup& operator=(const Cleanup&) = delete;
    ~Cleanup() {
      for (; !empty(); pop_back()) back()();
    }
  };

  template <class Info, class Handle>
  Handle create(VkResult (*make_one)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    check(make_one(device_, &info, nullptr, &handle));
    cleanup_.emplace_back([=, device = device_] { destroy(device, handle, nullptr); });
    return handle;
  }

  void open(const gantry::Uuid& gpu) {
    check(volkInitialize());
    auto application = make<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.apiVersion = VK_API_VERSION_1_2;
    auto instance_info = make<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    instance_info.pApplicationInfo = &application;
    VkInstance instance = VK_NULL_HANDLE;
    check(vkCreateInstance(&instance_info, nullptr, &instance));
    volkLoadInstanceOnly(instance);
    cleanup_.emplace_back([instance] { vkDestroyInstance(instance, nullptr); });

    std::array<VkPhysicalDevice, 64> all{};
    std::uint32_t count = all.size();
    check(vkEnumeratePhysicalDevices(instance, &count, all.data()));
    for (VkPhysicalDevice one : std::span(all).first(count)) {
      auto identity = make<VkPhysicalDeviceIDProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES);
      auto properties = make<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &identity);
      vkGetPhysicalDeviceProperties2(one, &properties);
      if (std::ranges::equal(identity.deviceUUID, gpu.bytes)) physical_ = one;
    }
    if (physical_ == VK_NULL_HANDLE) throw std::runtime_error("raw Vulkan does not find the device");

    std::array<VkQueueFamilyProperties, 16> families{};
    count = families.size();
    vkGetPhysicalDeviceQueueFamilyProperties(physical_, &count, families.data());
    auto queue_info = make<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    // The same that Gantry takes.
    const auto* best = std::ranges::max_element(families, {}, [](const VkQueueFamilyProperties& family) {
      return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0 ? family.queueCount : 0;
    });
    queue_info.queueFamilyIndex = static_cast<std::uint32_t>(best - families.data());
    const float priority = 0;
    queue_info.queueCount = 1;
    queue_info.pQueuePriorities = &priority;
    auto features = make<VkPhysicalDeviceVulkan12Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    features.bufferDeviceAddress = VK_TRUE;
    auto info = make<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features);
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queue_info;
    check(vkCreateDevice(physical_, &info, nullptr, &device_));
    volkLoadDevice(device_);
    cleanup_.emplace_back([device = device_] { vkDestroyDevice(device, nullptr); });
    vkGetDeviceQueue(device_, queue_info.queueFamilyIndex, 0, &queue_);
    auto pool_info = make<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool_info.queueFamilyIndex = queue_info.queueFamilyIndex;
    pool_ = create(vkCreateCommandPool, vkDestroyCommandPool, pool_info);
  }

  std::pair<VkBuffer, VkDeviceMemory> create_buffer(VkMemoryPropertyFlags wanted) {
    auto info = make<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    info.size = state_bytes;
    info.usage =
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    VkBuffer buffer = create(vkCreateBuffer, vkDestroyBuffer, info);
    VkMemoryRequirements needs{};
    VkPhysicalDeviceMemoryProperties kinds{};
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(physical_, &kinds);
    auto flags = make<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
    flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
    auto request = make<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags);
    request.allocationSize = needs.size;
    for (std::uint32_t i = kinds.memoryTypeCount; i-- > 0;) {
      if ((needs.memoryTypeBits >> i & 1U) != 0 && (kinds.memoryTypes[i].propertyFlags & wanted) == wanted)
        request.memoryTypeIndex = i;
    }
    VkDeviceMemory memory = create(vkAllocateMemory, vkFreeMemory, request);
    check(vkBindBufferMemory(device_, buffer, memory, 0));
    return {buffer, memory};
  }

  VkCommandBuffer record(const std::function<void(VkCommandBuffer)>& write) {
    auto info = make<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    info.commandPool = pool_;
    info.commandBufferCount = 1;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    check(vkAllocateCommandBuffers(device_, &info, &commands));
    auto begin = make<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    begin.flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    check(vkBeginCommandBuffer(commands, &begin));
    write(commands);
    check(vkEndCommandBuffer(commands));
    return commands;
  }

  static void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to) {
    const bool computes = from == VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    auto memory = make<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
    memory.srcAccessMask = computes ? VK_ACCESS_SHADER_WRITE_BIT : VK_ACCESS_MEMORY_WRITE_BIT;
    memory.dstAccessMask = memory.srcAccessMask | (computes ? VK_ACCESS_SHADER_READ_BIT : VK_ACCESS_MEMORY_READ_BIT);
    vkCmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
  }

  void record_chain(VkCommandBuffer commands) {
    struct Arguments {
      VkDeviceAddress state;
      std::array<std::uint32_t, 4> numbers;
    };
    const std::filesystem::path file = kernel_folder() / "step.spv";
    std::vector<std::uint32_t> code(std::filesystem::file_size(file) / sizeof(std::uint32_t));
    auto shader = make<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    shader.codeSize = std::span(code).size_bytes();
    shader.pCode = code.data();
    std::ifstream(file, std::ios::binary)
        .read(reinterpret_cast<char*>(code.data()), static_cast<std::streamsize>(shader.codeSize));
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Arguments)};
    auto layout = make<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    layout.pushConstantRangeCount = 1;
    layout.pPushConstantRanges = &range;
    auto info = make<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    info.stage = make<VkPipelineShaderStageCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO);
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    info.stage.module = create(vkCreateShaderModule, vkDestroyShaderModule, shader);
    info.stage.pName = "main";
    info.layout = create(vkCreatePipelineLayout, vkDestroyPipelineLayout, layout);
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    cleanup_.emplace_back([pipeline, device = device_] { vkDestroyPipeline(device, pipeline, nullptr); });

    auto address = make<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
    address.buffer = state_;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    for (unsigned i = 0; i < graph_nodes; ++i) {
      const Arguments arguments{vkGetBufferDeviceAddress(device_, &address), {step_threads, step_factor, i}};
      barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
      vkCmdPushConstants(commands, info.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments, &arguments);
      vkCmdDispatch(commands, 1, 1, 1);
    }
  }

  void submit(VkCommandBuffer commands) {
    auto info = make<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    info.commandBufferCount = 1;
    info.pCommandBuffers = &commands;
    check(vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE));
  }

  Cleanup cleanup_;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkBuffer state_ = VK_NULL_HANDLE;
  void* mapped_ = nullptr;
  VkCommandBuffer chain_ = VK_NULL_HANDLE;
  VkCommandBuffer taking_ = VK_NULL_HANDLE;
};

}  // namespace

std::unique_ptr<Replayer> through_raw_vulkan(const gantry::Uuid& gpu) { return std::make_unique<RawVulkan>(gpu); }

}  // namespace bench

#define VOLK_IMPLEMENTATION
#include "bench/vulkan_device.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace bench {

VulkanDevice::VulkanDevice(int ordinal, bool wants_transfer_queue) {
  find_physical(ordinal);
  const float priority = 0;
  std::vector<VkDeviceQueueCreateInfo> requests;
  for (const std::uint32_t family : choose_families(wants_transfer_queue)) {
    auto& request = requests.emplace_back(make<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO));
    request.queueFamilyIndex = family;
    request.queueCount = 1;
    request.pQueuePriorities = &priority;
  }
  auto features = make<VkPhysicalDeviceVulkan12Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  features.bufferDeviceAddress = features.timelineSemaphore = VK_TRUE;
  auto info = make<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features);
  info.queueCreateInfoCount = static_cast<std::uint32_t>(requests.size());
  info.pQueueCreateInfos = requests.data();
  check(vkCreateDevice(physical_, &info, nullptr, &device_));
  volkLoadDevice(device_);
  cleanup_.emplace_back([device = device_] { vkDestroyDevice(device, nullptr); });

  for (const VkDeviceQueueCreateInfo& request : requests) {
    Queue& queue = queues_.emplace_back();
    vkGetDeviceQueue(device_, request.queueFamilyIndex, 0, &queue.handle);
    auto pool = make<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
    pool.queueFamilyIndex = request.queueFamilyIndex;
    queue.pool = create(vkCreateCommandPool, vkDestroyCommandPool, pool);
    auto type = make<VkSemaphoreTypeCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    type.semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE;
    queue.timeline = create(vkCreateSemaphore, vkDestroySemaphore,
                            make<VkSemaphoreCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type));
  }
}

void VulkanDevice::find_physical(int ordinal) {
  check(volkInitialize());
  auto application = make<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.apiVersion = VK_API_VERSION_1_2;
  auto info = make<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;
  VkInstance instance = VK_NULL_HANDLE;
  check(vkCreateInstance(&info, nullptr, &instance));
  volkLoadInstanceOnly(instance);
  cleanup_.emplace_back([instance] { vkDestroyInstance(instance, nullptr); });

  std::array<VkPhysicalDevice, 64> all{};
  std::uint32_t count = all.size();
  check(vkEnumeratePhysicalDevices(instance, &count, all.data()));
  physical_ = all.at(static_cast<std::size_t>(ordinal));
  if (physical_ == VK_NULL_HANDLE) throw std::runtime_error("raw Vulkan does not find the device");
  VkPhysicalDeviceProperties properties{};
  vkGetPhysicalDeviceProperties(physical_, &properties);
  is_software_ = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

std::vector<std::uint32_t> VulkanDevice::choose_families(bool wants_transfer_queue) const {
  std::array<VkQueueFamilyProperties, 16> families{};
  std::uint32_t count = families.size();
  vkGetPhysicalDeviceQueueFamilyProperties(physical_, &count, families.data());
  // The same that Gantry takes.
  const auto* computes = std::ranges::max_element(families, {}, [](const VkQueueFamilyProperties& family) {
    return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0 ? family.queueCount : 0;
  });
  const auto* transfers = std::ranges::find_if(families, [](const VkQueueFamilyProperties& family) {
    return (family.queueFlags & ~VkQueueFlags{VK_QUEUE_SPARSE_BINDING_BIT}) == VK_QUEUE_TRANSFER_BIT;
  });
  std::vector chosen{static_cast<std::uint32_t>(computes - families.data())};
  if (wants_transfer_queue && transfers != families.end())
    chosen.push_back(static_cast<std::uint32_t>(transfers - families.data()));
  return chosen;
}

VulkanDevice::Buffer VulkanDevice::create_buffer(VkDeviceSize bytes, bool on_host) {
  auto info = make<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = bytes;
  info.usage =
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  Buffer buffer{create(vkCreateBuffer, vkDestroyBuffer, info)};
  VkMemoryRequirements needs{};
  VkPhysicalDeviceMemoryProperties kinds{};
  vkGetBufferMemoryRequirements(device_, buffer.handle, &needs);
  vkGetPhysicalDeviceMemoryProperties(physical_, &kinds);
  const VkMemoryPropertyFlags wanted = on_host
                                           ? VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                           : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  auto flags = make<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
  flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  auto request = make<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags);
  request.allocationSize = needs.size;
  for (std::uint32_t i = kinds.memoryTypeCount; i-- > 0;) {
    if ((needs.memoryTypeBits >> i & 1U) != 0 && (kinds.memoryTypes[i].propertyFlags & wanted) == wanted)
      request.memoryTypeIndex = i;
  }
  VkDeviceMemory memory = create(vkAllocateMemory, vkFreeMemory, request);
  check(vkBindBufferMemory(device_, buffer.handle, memory, 0));
  if (on_host) check(vkMapMemory(device_, memory, 0, bytes, 0, &buffer.mapped));
  auto address = make<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
  address.buffer = buffer.handle;
  buffer.address = vkGetBufferDeviceAddress(device_, &address);
  return buffer;
}

VkPipeline VulkanDevice::create_pipeline(const std::string& spirv, VkPipelineLayout layout) {
  std::vector<std::uint32_t> code(spirv.size() / sizeof(std::uint32_t));
  auto shader = make<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  shader.codeSize = code.size() * sizeof(std::uint32_t);
  shader.pCode = static_cast<std::uint32_t*>(std::memcpy(code.data(), spirv.data(), shader.codeSize));
  auto info = make<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.stage = make<VkPipelineShaderStageCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO);
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.module = create(vkCreateShaderModule, vkDestroyShaderModule, shader);
  info.stage.pName = "main";
  info.layout = layout;
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  cleanup_.emplace_back([pipeline, device = device_] { vkDestroyPipeline(device, pipeline, nullptr); });
  return pipeline;
}

VkCommandBuffer VulkanDevice::create_commands(const Queue& queue) const {
  auto info = make<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  info.commandPool = queue.pool;
  info.commandBufferCount = 1;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(device_, &info, &commands));
  return commands;
}

void VulkanDevice::submit(Queue& queue, VkCommandBuffer commands) {
  auto count = make<VkTimelineSemaphoreSubmitInfo>(VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  auto info = make<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO, &count);
  info.commandBufferCount = info.signalSemaphoreCount = count.signalSemaphoreValueCount = 1;
  info.pCommandBuffers = &commands;
  info.pSignalSemaphores = &queue.timeline;
  count.pSignalSemaphoreValues = &++queue.submitted;
  check(vkQueueSubmit(queue.handle, 1, &info, VK_NULL_HANDLE));
}

void VulkanDevice::spin(const Queue& queue) const {
  if (is_software_) check(vkQueueWaitIdle(queue.handle));
  for (std::uint64_t reached = 0; reached < queue.submitted;)
    check(vkGetSemaphoreCounterValue(device_, queue.timeline, &reached));
}

}  // namespace bench

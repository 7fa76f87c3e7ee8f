#include "vulkan/backing.hpp"

#include <array>
#include <optional>
#include <tuple>

namespace gantry::vulkan {
namespace {

using backend::Placement;

OwnedMemory allocate_memory(const Context& context, const Backing::Request& request) {
  auto flags = make<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
  flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  auto info = make<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
  info.pNext = request.next;
  info.allocationSize = request.bytes;
  info.memoryTypeIndex = request.type;
  chain(info, flags);
  return {context, info, request.doing};
}

Claim claim_heap(const Adapter& adapter, Usage& usage, const Backing::Request& request) {
  const std::uint32_t heap = adapter.memory.memoryTypes[request.type].heapIndex;
  return {usage.heap_bytes[heap], request.is_hosts ? 0 : request.bytes,
          request.is_hosts ? SIZE_MAX : adapter.memory.memoryHeaps[heap].size, "bytes in this heap"};
}

}  // namespace

bool is_concurrent(const Context& context, VkExternalMemoryHandleTypeFlags external) noexcept {
  return !context.copy_queues.empty() &&
         (external == 0 || external == VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT);
}

OwnedBuffer create_buffer(const Context& context, std::size_t bytes, VkExternalMemoryHandleTypeFlags external,
                          VkBufferCreateFlags flags) {
  auto info = make<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.flags = flags;
  info.size = bytes;
  info.usage = buffer_usage;
  const std::array families{context.adapter.queue_family, context.copy_family};
  if (flags == 0 && is_concurrent(context, external) && families[0] != families[1]) {
    info.sharingMode = VK_SHARING_MODE_CONCURRENT;
    info.queueFamilyIndexCount = families.size();
    info.pQueueFamilyIndices = families.data();
  }
  auto handles = make<VkExternalMemoryBufferCreateInfo>(VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO);
  handles.handleTypes = external;
  if (external != 0) chain(info, handles);
  return {context, info, "creating a buffer"};
}

VkMemoryRequirements requirements_of(const Context& context, VkBuffer buffer) {
  VkMemoryRequirements requirements{};
  context.vk.vkGetBufferMemoryRequirements(context.device, buffer, &requirements);
  return requirements;
}

backend::Address address_of(const Context& context, VkBuffer buffer) {
  auto info = make<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
  info.buffer = buffer;
  return context.vk.vkGetBufferDeviceAddress(context.device, &info);
}

/// Device memory is best where the host cannot see it. Any other is coherent, and best on the host, where it
/// is cached unless it is write-combined.
std::uint32_t choose_type(const Adapter& adapter, Placement placement, std::uint32_t allowed) {
  constexpr VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  constexpr VkMemoryPropertyFlags ordinary =
      mappable | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  std::optional<std::uint32_t> best;
  int best_score = -1;
  for (std::uint32_t index = 0; index < adapter.memory.memoryTypeCount; ++index) {
    const VkMemoryPropertyFlags flags = adapter.memory.memoryTypes[index].propertyFlags;
    const std::uint32_t heap = adapter.memory.memoryTypes[index].heapIndex;
    const auto has = [flags](VkMemoryPropertyFlags wanted) { return (flags & wanted) == wanted ? 1 : 0; };
    if ((allowed >> index & 1U) == 0 || (flags & ~ordinary) != 0) continue;
    if (placement != Placement::device && has(mappable) == 0) continue;
    const int local = has(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    const int cached = has(VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    const int score = placement == Placement::pinned           ? 2 * cached + 1 - local
                      : placement == Placement::write_combined ? 2 * (1 - local) + 1 - cached
                                                               : 4 * local + (heap == adapter.device_heap ? 2 : 0) + 1 -
                                                                     has(VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
    if (score > best_score) std::tie(best, best_score) = std::pair(index, score);
  }
  if (!best) fail(ErrorCode::unsupported, "the device has no suitable type of memory");
  return *best;
}

Backing::Backing(const Context& context, Usage& usage, const Request& request)
    : heap_claim_(claim_heap(context.adapter, usage, request)),
      count_claim_(usage.allocations, 1, context.adapter.limits.maxMemoryAllocationCount, "allocations"),
      memory_(allocate_memory(context, request)) {}

}  // namespace gantry::vulkan

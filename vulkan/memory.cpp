#include "vulkan/memory.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <tuple>

#include "base/arithmetic.hpp"

namespace gantry::vulkan {
namespace {

using backend::Placement;

/// A share of a limited quantity, given back on destruction.
class Claim {
 public:
  Claim(std::atomic<std::size_t>& taken, std::size_t amount, std::size_t limit, const char* what)
      : taken_(taken), amount_(amount) {
    if (taken.fetch_add(amount) + amount <= limit) return;
    taken -= amount;
    fail(ErrorCode::out_of_memory, "the device allows ", limit, ' ', what);
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { taken_ -= amount_; }

 private:
  std::atomic<std::size_t>& taken_;
  std::size_t amount_;
};

VkBufferCreateInfo buffer_info(std::size_t bytes) {
  auto info = make<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  // Vulkan promises no alignment of the address, so there is room to start further in.
  info.size = bytes + backend::alignment;
  info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  return info;
}

VkMemoryRequirements requirements_of(const Context& context, VkBuffer buffer) {
  VkMemoryRequirements requirements{};
  context.vk.vkGetBufferMemoryRequirements(context.device, buffer, &requirements);
  return requirements;
}

/// Device memory is best where the host cannot see it. Pinned memory is coherent, and best cached and on the host.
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
    if (placement == Placement::pinned && has(mappable) == 0) continue;
    const int local = has(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    const int score = placement == Placement::pinned ? 2 * has(VK_MEMORY_PROPERTY_HOST_CACHED_BIT) + 1 - local
                                                     : 4 * local + (heap == adapter.device_heap ? 2 : 0) + 1 -
                                                           has(VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
    if (score > best_score) std::tie(best, best_score) = std::pair(index, score);
  }
  if (!best) fail(ErrorCode::unsupported, "the device has no suitable type of memory");
  return *best;
}

OwnedMemory allocate_memory(const Context& context, std::uint32_t type, std::size_t bytes) {
  auto flags = make<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
  flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  auto info = make<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
  info.allocationSize = bytes;
  info.memoryTypeIndex = type;
  chain(info, flags);
  return {context, info, "allocating memory"};
}

}  // namespace

class Allocator::Memory final : public backend::Memory {
 public:
  Memory(Allocator& owner, Placement placement, std::size_t bytes)
      : owner_(owner),
        buffer_(owner.context_, buffer_info(bytes), "creating a buffer"),
        needs_(requirements_of(owner.context_, buffer_.get())),
        type_(choose_type(adapter(), placement, needs_.memoryTypeBits)),
        heap_claim_(owner.heap_bytes_[heap()], needs_.size, adapter().memory.memoryHeaps[heap()].size,
                    "bytes in this heap"),
        count_claim_(owner.allocations_, 1, adapter().limits.maxMemoryAllocationCount, "allocations"),
        memory_(allocate_memory(owner.context_, type_, needs_.size)) {
    const Context& context = owner.context_;
    check(context.vk.vkBindBufferMemory(context.device, buffer_.get(), memory_.get(), 0), "binding memory");
    auto info = make<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
    info.buffer = buffer_.get();
    const backend::Address start = context.vk.vkGetBufferDeviceAddress(context.device, &info);
    address_ = round_up(start, backend::alignment);
    if (placement == Placement::pinned) {
      void* mapped = nullptr;
      check(context.vk.vkMapMemory(context.device, memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped), "mapping memory");
      host_ = static_cast<std::byte*>(mapped) + (address_ - start);
    }
    const std::lock_guard lock(owner.mutex_);
    owner.extents_.emplace(address_, Extent{{buffer_.get(), address_ - start}, bytes});
  }

  ~Memory() override {
    const std::lock_guard lock(owner_.mutex_);
    owner_.extents_.erase(address_);
  }

  backend::Address address() const noexcept override { return address_; }
  std::byte* host_pointer() const noexcept override { return host_; }

 private:
  const Adapter& adapter() const noexcept { return owner_.context_.adapter; }
  std::uint32_t heap() const noexcept { return adapter().memory.memoryTypes[type_].heapIndex; }

  Allocator& owner_;
  OwnedBuffer buffer_;
  VkMemoryRequirements needs_;
  std::uint32_t type_;
  Claim heap_claim_;
  Claim count_claim_;
  OwnedMemory memory_;
  backend::Address address_ = 0;
  std::byte* host_ = nullptr;
};

std::unique_ptr<backend::Memory> Allocator::allocate(Placement placement, std::size_t bytes) {
  return std::make_unique<Memory>(*this, placement, bytes);
}

Place Allocator::locate(backend::Address address, std::size_t bytes) const {
  const std::shared_lock lock(mutex_);
  if (const auto after = extents_.upper_bound(address); after != extents_.begin()) {
    const auto& [start, extent] = *std::prev(after);
    const std::size_t offset = address - start;
    if (offset < extent.bytes && bytes <= extent.bytes - offset)
      return {extent.start.buffer, extent.start.offset + offset};
  }
  fail(ErrorCode::invalid_argument, "a view of ", bytes, " bytes does not lie within any allocation of this device");
}

MemoryInfo Allocator::memory_info() const {
  const Adapter& adapter = context_.adapter;
  const std::size_t total = adapter.properties.memory_bytes;
  std::size_t free = total - std::min(total, heap_bytes_[adapter.device_heap].load());
  if (adapter.has_extension(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) {
    auto head = make<VkPhysicalDeviceMemoryProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2);
    auto budget =
        make<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    chain(head, budget);
    vkGetPhysicalDeviceMemoryProperties2(adapter.handle, &head);
    const std::size_t allowed = budget.heapBudget[adapter.device_heap];
    free = std::min(free, allowed - std::min(allowed, budget.heapUsage[adapter.device_heap]));
  }
  return {free, total};
}

}  // namespace gantry::vulkan

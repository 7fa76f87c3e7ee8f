#include "vulkan/memory.hpp"

#include <algorithm>
#include <mutex>

#include "base/arithmetic.hpp"

namespace gantry::vulkan {
namespace {

using backend::Placement;

class OwnMemory final : public BufferMemory {
 public:
  // Vulkan promises no alignment of the address, so there is room to start further in.
  OwnMemory(Allocator& owner, Placement placement, std::size_t bytes)
      : BufferMemory(owner, bytes + backend::alignment) {
    VkDeviceMemory memory = back({choose_type(context_.adapter, placement, needs_.memoryTypeBits), needs_.size});
    const backend::Address start = bind(memory);
    void* mapped = nullptr;
    if (placement != Placement::device)
      check(context_.vk.vkMapMemory(context_.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "mapping memory");
    publish(start, static_cast<std::byte*>(mapped), round_up(start, backend::alignment) - start, bytes);
  }
};

class HostPages final : public BufferMemory {
 public:
  HostPages(Allocator& owner, std::span<std::byte> pages, std::size_t offset, std::size_t bytes)
      : BufferMemory(owner, pages.size(), host_allocation) {
    const char* const doing = "registering host memory";
    auto properties = make<VkMemoryHostPointerPropertiesEXT>(VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT);
    check(context_.vk.vkGetMemoryHostPointerPropertiesEXT(context_.device, host_allocation, pages.data(), &properties),
          doing);
    if (needs_.size > pages.size())
      fail(ErrorCode::unsupported, "the device wants more than the pages of the host's range");
    auto import = make<VkImportMemoryHostPointerInfoEXT>(VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    import.handleType = host_allocation;
    import.pHostPointer = pages.data();
    const std::uint32_t type =
        choose_type(context_.adapter, Placement::pinned, properties.memoryTypeBits & needs_.memoryTypeBits);
    const backend::Address start = bind(back({type, pages.size(), &import, true, doing}));
    if (start % backend::alignment != 0) fail(ErrorCode::unsupported, "the device would misalign the host's range");
    publish(start, pages.data(), offset, bytes);
  }

 private:
  static constexpr auto host_allocation = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
};

}  // namespace

BufferMemory::BufferMemory(Allocator& owner, std::size_t bytes, VkExternalMemoryHandleTypeFlags external)
    : context_(owner.context()),
      buffer_(create_buffer(context_, bytes, external)),
      needs_(requirements_of(context_, buffer_.get())),
      owner_(owner),
      is_concurrent_(is_concurrent(context_, external)) {}

backend::Address BufferMemory::bind(VkDeviceMemory memory) {
  check(context_.vk.vkBindBufferMemory(context_.device, buffer_.get(), memory, 0), "binding memory");
  return address_of(context_, buffer_.get());
}

void BufferMemory::publish(backend::Address start, std::byte* host_start, std::size_t offset, std::size_t bytes) {
  host_ = host_start != nullptr ? host_start + offset : nullptr;
  entry_.emplace(owner_, start + offset, Place{buffer_.get(), offset, is_concurrent_}, bytes);
}

Allocator::Entry::Entry(Allocator& owner, backend::Address address, Place start, std::size_t bytes,
                        VkBufferUsageFlags usage)
    : owner_(owner), address_(address) {
  const std::lock_guard lock(owner_.mutex_);
  const auto after = owner_.extents_.lower_bound(address + bytes);
  if (after != owner_.extents_.begin() && std::prev(after)->first + std::prev(after)->second.bytes > address)
    fail(ErrorCode::invalid_argument, "some of the buffer's ", bytes,
         " bytes are Gantry's already; use a View of them");
  owner_.extents_.emplace(address_, Extent{start, bytes, usage});
}

Allocator::Entry::~Entry() {
  const std::lock_guard lock(owner_.mutex_);
  owner_.extents_.erase(address_);
}

std::unique_ptr<backend::Memory> Allocator::allocate(Placement placement, std::size_t bytes) {
  return std::make_unique<OwnMemory>(*this, placement, bytes);
}

std::unique_ptr<backend::Memory> Allocator::import(std::span<std::byte> range) {
  const Adapter& adapter = context_.adapter;
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(range.data()) % adapter.import_alignment;
  const std::size_t bytes = round_up(offset + range.size(), adapter.import_alignment);
  if (const std::size_t most = adapter.properties.limits.max_allocation_bytes; bytes > most) {
    fail(ErrorCode::limit_exceeded, "the pages to register have ", bytes, " bytes, but the device allows ", most,
         " at once; register them in parts");
  }
  return std::make_unique<HostPages>(*this, std::span(range.data() - offset, bytes), offset, range.size());
}

Place Allocator::locate(backend::Address address, std::size_t bytes, VkBufferUsageFlags usage) const {
  const std::shared_lock lock(mutex_);
  if (const auto after = extents_.upper_bound(address); after != extents_.begin()) {
    const auto& [start, extent] = *std::prev(after);
    const std::size_t offset = address - start;
    if (offset < extent.bytes && bytes <= extent.bytes - offset) {
      if ((extent.usage & usage) != usage)
        fail(ErrorCode::invalid_argument, "the wrapped buffer was created without the usage for uniforms or texels");
      return {extent.start.buffer, extent.start.offset + offset, extent.start.is_concurrent};
    }
  }
  fail(ErrorCode::invalid_argument, "a view of ", bytes, " bytes does not lie within any allocation of this device");
}

MemoryInfo Allocator::memory_info() const {
  const Adapter& adapter = context_.adapter;
  const std::size_t total = adapter.properties.memory_bytes;
  std::size_t free = total - std::min(total, usage_.heap_bytes[adapter.device_heap].load());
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

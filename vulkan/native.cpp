#include "vulkan/native.hpp"

#include <bit>

#include "vulkan/semaphore.hpp"

namespace gantry::vulkan {
namespace {

class WrappedBuffer final : public backend::Memory {
 public:
  WrappedBuffer(Allocator& allocator, VkBuffer buffer, const VkBufferCreateInfo& info, VkDeviceMemory memory)
      : context_(allocator.context()),
        buffer_(buffer),
        memory_(memory),
        entry_(allocator, address_of(context_, buffer), {buffer, 0}, info.size, info.usage) {}

  backend::Address address() const noexcept override { return entry_.address(); }
  std::byte* host_pointer() const noexcept override { return nullptr; }

  Status take_over() noexcept override {
    owned_.hold(context_.inventory, [this] {
      context_.vk.vkDestroyBuffer(context_.device, buffer_, nullptr);
      context_.vk.vkFreeMemory(context_.device, memory_, nullptr);
    });
    return {};
  }

 private:
  const Context& context_;
  VkBuffer buffer_;
  VkDeviceMemory memory_;
  backend::Inventory::Item owned_;
  /// Last, so that it goes before another allocation can get the addresses.
  Allocator::Entry entry_;
};

class VulkanObjects final : public backend::VulkanObjects {
 public:
  explicit VulkanObjects(Services& services) : services_(services) {}

  Status wrap_buffer(backend::Handle buffer, const void* create_info, backend::Handle backing, std::size_t& bytes,
                     std::unique_ptr<backend::Memory>& memory) noexcept override {
    return guarded([&] {
      const auto& info = *static_cast<const VkBufferCreateInfo*>(create_info);
      if (info.sType != VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO || info.size == 0)
        fail(ErrorCode::invalid_argument, "the buffer's create info is not one that it can have been made from");
      if ((info.usage & basic_buffer_usage) != basic_buffer_usage) {
        fail(ErrorCode::invalid_argument,
             "a buffer to wrap needs the usages SHADER_DEVICE_ADDRESS, STORAGE_BUFFER, TRANSFER_SRC and TRANSFER_DST");
      }
      bytes = info.size;
      memory = std::make_unique<WrappedBuffer>(services_.allocator, std::bit_cast<VkBuffer>(buffer), info,
                                               std::bit_cast<VkDeviceMemory>(backing));
    });
  }

  Status wrap_semaphore(backend::Handle handle, std::unique_ptr<backend::Semaphore>& semaphore) noexcept override {
    return guarded([&] { semaphore = vulkan::wrap_semaphore(services_, std::bit_cast<VkSemaphore>(handle)); });
  }

  Status locate(backend::Address start, std::size_t bytes, backend::Handle& buffer,
                std::uint64_t& offset) noexcept override {
    return guarded([&] {
      const Place place = services_.allocator.locate(start, bytes);
      buffer = as_handle(place.buffer);
      offset = place.offset;
    });
  }

 private:
  Services& services_;
};

}  // namespace

std::unique_ptr<backend::VulkanObjects> vulkan_objects(Services& services) {
  return std::make_unique<VulkanObjects>(services);
}

}  // namespace gantry::vulkan

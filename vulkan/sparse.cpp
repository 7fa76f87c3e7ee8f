#include "vulkan/sparse.hpp"

#include <algorithm>

namespace gantry::vulkan {
namespace {

OwnedBuffer create_sparse_buffer(const Context& context, std::size_t bytes) {
  return create_buffer(context, bytes, 0,
                       VK_BUFFER_CREATE_SPARSE_BINDING_BIT | VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT |
                           VK_BUFFER_CREATE_SPARSE_ALIASED_BIT);
}

struct Pages final : backend::Pages {
  Pages(Services& services, const Backing::Request& request)
      : backing(services.context, services.allocator.usage(), request) {}

  Backing backing;
};

class Reservation final : public backend::Reservation {
 public:
  Reservation(Services& services, std::size_t bytes)
      : scheduler_(services.scheduler),
        claim_(services.allocator.usage().sparse_bytes, bytes, services.context.adapter.limits.sparseAddressSpaceSize,
               "bytes of reserved addresses"),
        buffer_(create_sparse_buffer(services.context, bytes)),
        entry_(services.allocator, address_of(services.context, buffer_.get()), {buffer_.get(), 0}, bytes) {
    if (address() % backend::alignment != 0) fail(ErrorCode::unsupported, "the device would misalign an address range");
  }

  backend::Address address() const noexcept override { return entry_.address(); }

  /// Vulkan has no mapping that is read-only.
  Status map(std::size_t offset, std::size_t bytes, backend::Pages& pages, bool /*read_only*/) noexcept override {
    return bind({offset, bytes, static_cast<Pages&>(pages).backing.get(), 0, 0});
  }

  Status unmap(std::size_t offset, std::size_t bytes) noexcept override {
    return bind({offset, bytes, VK_NULL_HANDLE, 0, 0});
  }

 private:
  Status bind(const VkSparseMemoryBind& part) noexcept {
    return guarded([&] { scheduler_.bind({buffer_.get(), 1, &part}); });
  }

  Scheduler& scheduler_;
  Claim claim_;
  OwnedBuffer buffer_;
  Allocator::Entry entry_;
};

class VirtualMemory final : public backend::VirtualMemory {
 public:
  // All buffers of one usage have the same alignment and types.
  explicit VirtualMemory(Services& services)
      : services_(services),
        needs_(requirements_of(services.context, create_sparse_buffer(services.context, 1).get())) {}

  std::size_t granularity() const noexcept override { return std::max(needs_.alignment, backend::alignment); }

  Status reserve(std::size_t bytes, std::unique_ptr<backend::Reservation>& reservation) noexcept override {
    return guarded([&] {
      if (const std::size_t most = services_.context.adapter.most_buffer_bytes; bytes > most)
        fail(ErrorCode::limit_exceeded, "a range of ", bytes, " addresses was asked for, but the device allows ", most);
      reservation = std::make_unique<Reservation>(services_, bytes);
    });
  }

  Status allocate(std::size_t bytes, std::unique_ptr<backend::Pages>& pages) noexcept override {
    return guarded([&] {
      const std::uint32_t type =
          choose_type(services_.context.adapter, backend::Placement::device, needs_.memoryTypeBits);
      pages = std::make_unique<Pages>(services_, Backing::Request{type, bytes});
    });
  }

 private:
  Services& services_;
  VkMemoryRequirements needs_;
};

}  // namespace

std::unique_ptr<backend::VirtualMemory> virtual_memory(Services& services) {
  const VkPhysicalDeviceFeatures& features = services.context.enabled.head.features;
  const bool is_offered = features.sparseBinding != VK_FALSE && features.sparseResidencyBuffer != VK_FALSE &&
                          features.sparseResidencyAliased != VK_FALSE &&
                          (services.context.adapter.queues.queueFlags & VK_QUEUE_SPARSE_BINDING_BIT) != 0;
  return is_offered ? std::make_unique<VirtualMemory>(services) : nullptr;
}

}  // namespace gantry::vulkan

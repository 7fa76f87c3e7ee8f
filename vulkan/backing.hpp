#pragma once

#include <array>
#include <atomic>

#include "backends/contract/memory.hpp"
#include "vulkan/context.hpp"

// Vulkan's own buffers and memory, of which each kind of the backend's is made.
namespace gantry::vulkan {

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

/// What is taken of the limits that Vulkan leaves it to the program to stay within.
struct Usage {
  std::array<std::atomic<std::size_t>, VK_MAX_MEMORY_HEAPS> heap_bytes{};
  std::atomic<std::size_t> allocations{0};
  std::atomic<std::size_t> sparse_bytes{0};
};

/// What a buffer of the program's must have too.
constexpr VkBufferUsageFlags basic_buffer_usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                                  VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                  VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
constexpr VkBufferUsageFlags buffer_usage =
    basic_buffer_usage | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;

/// Whether the copy queues may use such a buffer too, unless it is sparse. What other processes or APIs have must be
/// created as they create it.
bool is_concurrent(const Context& context, VkExternalMemoryHandleTypeFlags external) noexcept;
OwnedBuffer create_buffer(const Context& context, std::size_t bytes, VkExternalMemoryHandleTypeFlags external = 0,
                          VkBufferCreateFlags flags = 0);
VkMemoryRequirements requirements_of(const Context& context, VkBuffer buffer);
backend::Address address_of(const Context& context, VkBuffer buffer);
/// Among the types whose bits are set.
std::uint32_t choose_type(const Adapter& adapter, backend::Placement placement, std::uint32_t allowed);

/// A `VkDeviceMemory`, counted against the limits.
class Backing {
 public:
  struct Request {
    std::uint32_t type;
    std::size_t bytes;
    /// More structures for the allocation's chain.
    const void* next = nullptr;
    /// Pages of the host's are in a heap that may have no size, so nothing is claimed of it.
    bool is_hosts = false;
    const char* doing = "allocating memory";
  };

  Backing(const Context& context, Usage& usage, const Request& request);

  VkDeviceMemory get() const noexcept { return memory_.get(); }

 private:
  Claim heap_claim_;
  Claim count_claim_;
  OwnedMemory memory_;
};

}  // namespace gantry::vulkan

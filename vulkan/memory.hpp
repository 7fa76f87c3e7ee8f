#pragma once

#include <map>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <span>

#include "backends/contract/device.hpp"
#include "vulkan/backing.hpp"
#include "vulkan/context.hpp"

namespace gantry::vulkan {

/// A place as transfer commands name it.
struct Place {
  VkBuffer buffer;
  VkDeviceSize offset;
  /// Whether the copy queues may use the buffer.
  bool is_concurrent = false;

  friend bool operator==(const Place&, const Place&) noexcept = default;
};

/// Makes allocations, each one buffer over its own memory, and finds the buffer behind an address.
class Allocator {
 public:
  /// Has `locate` find a part of a buffer, for as long as this lives. Refuses addresses that another has.
  class Entry {
   public:
    Entry(Allocator& owner, backend::Address address, Place start, std::size_t bytes,
          VkBufferUsageFlags usage = buffer_usage);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    backend::Address address() const noexcept { return address_; }

   private:
    Allocator& owner_;
    backend::Address address_;
  };

  explicit Allocator(const Context& context) : context_(context) {}

  const Context& context() const noexcept { return context_; }
  Usage& usage() noexcept { return usage_; }

  std::unique_ptr<backend::Memory> allocate(backend::Placement placement, std::size_t bytes);
  /// Of the pages that the range lies in. The device must have an `import_alignment`.
  std::unique_ptr<backend::Memory> import(std::span<std::byte> range);
  /// Throws unless one allocation holds all these bytes, and has that usage beside the basic ones.
  Place locate(backend::Address address, std::size_t bytes, VkBufferUsageFlags usage = 0) const;
  MemoryInfo memory_info() const;

 private:
  struct Extent {
    Place start;
    std::size_t bytes;
    VkBufferUsageFlags usage;
  };

  const Context& context_;
  Usage usage_;
  mutable std::shared_mutex mutex_;
  std::map<backend::Address, Extent> extents_;
};

/// A buffer over memory of its own. What derives from it gives it that, and then publishes a part.
class BufferMemory : public backend::Memory {
 public:
  backend::Address address() const noexcept final { return entry_ ? entry_->address() : 0; }
  std::byte* host_pointer() const noexcept final { return host_; }

 protected:
  BufferMemory(Allocator& owner, std::size_t bytes, VkExternalMemoryHandleTypeFlags external = 0);

  /// Allocates the memory. `bind` then puts it under the buffer.
  VkDeviceMemory back(const Backing::Request& request) {
    return backing_.emplace(context_, owner_.usage(), request).get();
  }
  /// Returns the address of the buffer's start.
  backend::Address bind(VkDeviceMemory memory);
  /// Makes that part of the buffer the one that is handed out.
  void publish(backend::Address start, std::byte* host_start, std::size_t offset, std::size_t bytes);

  const Context& context_;
  const OwnedBuffer buffer_;
  const VkMemoryRequirements needs_;

 private:
  Allocator& owner_;
  const bool is_concurrent_;
  std::optional<Backing> backing_;
  std::optional<Allocator::Entry> entry_;
  std::byte* host_ = nullptr;
};

}  // namespace gantry::vulkan

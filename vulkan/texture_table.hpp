#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "vulkan/context.hpp"

namespace gantry::vulkan {

/// Whether the device has all that the table needs.
bool has_textures(const Context& context) noexcept;

/// The one descriptor set that holds every texture and surface of a device, as ptx/texture_handle.hpp lays it out. A
/// place is written while commands that use others are pending.
class TextureTable {
 public:
  /// A place, for as long as this lives. None is 0, so neither is any handle.
  class Entry {
   public:
    /// Without a sampler, it is a storage image.
    Entry(const TextureTable& table, VkImageView view, VkSampler sampler);
    Entry(const TextureTable& table, VkBufferView view);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    std::uint32_t index() const noexcept { return index_; }

   private:
    const TextureTable& table_;
    std::uint32_t index_;
  };

  explicit TextureTable(const Context& context);

  VkDescriptorSetLayout layout() const noexcept { return layout_.get(); }
  VkDescriptorSet set() const noexcept { return set_; }

 private:
  std::uint32_t add(std::uint32_t binding, const VkDescriptorImageInfo* image, const VkBufferView* buffer) const;

  const Context& context_;
  OwnedSetLayout layout_;
  OwnedDescriptorPool pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  mutable std::mutex mutex_;
  mutable std::vector<std::uint32_t> free_;
};

}  // namespace gantry::vulkan

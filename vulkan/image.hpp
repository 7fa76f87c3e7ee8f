#pragma once

#include <cstdint>

#include "backends/contract/textures.hpp"
#include "vulkan/backing.hpp"
#include "vulkan/encoder.hpp"

namespace gantry::vulkan {

using OwnedView = Owned<VkImageView, &Table::vkCreateImageView, &Table::vkDestroyImageView>;

VkFormat format_of(const TextureFormat& format);
/// The unsigned format of the same size, through which a surface reaches the bits.
VkFormat bits_format_of(const TextureFormat& format);

/// A texture array. It has the general layout from its first command on.
class Image final : public backend::TextureArray {
 public:
  Image(Allocator& allocator, const TextureArrayOptions& options);

  const TextureArrayOptions& options() const noexcept { return options_; }
  VkImage handle() const noexcept { return image_.get(); }
  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override { return as_handle(handle()); }

  OwnedView view_for_sampling() const;
  OwnedView view_for_storage(std::uint32_t level) const;

 private:
  OwnedView view(VkFormat format, VkImageUsageFlags usage, std::uint32_t level, std::uint32_t levels) const;

  const Context& context_;
  TextureArrayOptions options_;
  Owned<VkImage, &Table::vkCreateImage, &Table::vkDestroyImage> image_;
  Backing backing_;
};

ImageTransfer transfer_for(const Allocator& allocator, const backend::TexelCopy& copy);

}  // namespace gantry::vulkan

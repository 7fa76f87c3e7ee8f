#include "vulkan/image.hpp"

#include <array>
#include <bit>

namespace gantry::vulkan {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names.
#define GANTRY_FORMATS(n, kind) \
  {VK_FORMAT_R##n##_##kind, VK_FORMAT_R##n##G##n##_##kind, VK_FORMAT_R##n##G##n##B##n##A##n##_##kind}
// NOLINTEND(bugprone-macro-parentheses)
/// By `ChannelType`, for 1, 2 and 4 channels.
constexpr std::array<std::array<VkFormat, 3>, 12> formats{
    {GANTRY_FORMATS(8, UINT), GANTRY_FORMATS(8, SINT), GANTRY_FORMATS(16, UINT), GANTRY_FORMATS(16, SINT),
     GANTRY_FORMATS(32, UINT), GANTRY_FORMATS(32, SINT), GANTRY_FORMATS(8, UNORM), GANTRY_FORMATS(8, SNORM),
     GANTRY_FORMATS(16, UNORM), GANTRY_FORMATS(16, SNORM), GANTRY_FORMATS(16, SFLOAT), GANTRY_FORMATS(32, SFLOAT)}};
#undef GANTRY_FORMATS

std::uint32_t narrow(std::size_t count) noexcept { return static_cast<std::uint32_t>(count); }

VkImageCreateInfo image_info(const Adapter& adapter, const TextureArrayOptions& options) {
  const bool is_volume = options.shape == TextureShape::tex3d;
  const Extent& extent = options.extent;
  auto info = make<VkImageCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO);
  info.imageType = is_volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
  info.format = format_of(options.format);
  info.extent = {narrow(extent.width), narrow(extent.height), is_volume ? narrow(extent.depth) : 1};
  info.mipLevels = options.levels;
  info.arrayLayers = is_volume ? 1 : narrow(extent.depth);
  info.samples = VK_SAMPLE_COUNT_1_BIT;
  info.usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  if (options.writable) {
    info.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
    info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  }
  VkImageFormatProperties most{};
  check(vkGetPhysicalDeviceImageFormatProperties(adapter.handle, info.format, info.imageType, info.tiling, info.usage,
                                                 info.flags, &most),
        "asking for a texture array's limits");
  const std::size_t allowed =
      std::min<std::size_t>(most.maxResourceSize, adapter.properties.limits.max_allocation_bytes);
  const std::size_t bytes = extent.width * extent.height * extent.depth * options.format.texel_bytes();
  if (bytes > allowed)
    fail(ErrorCode::limit_exceeded, "a texture array of ", bytes, " bytes was asked for, but the device allows ",
         allowed);
  return info;
}

Backing::Request request_for(const Context& context, VkImage image) {
  VkMemoryRequirements needs{};
  context.vk.vkGetImageMemoryRequirements(context.device, image, &needs);
  if (const std::size_t allowed = context.adapter.properties.limits.max_allocation_bytes; needs.size > allowed)
    fail(ErrorCode::limit_exceeded, "a texture array takes ", needs.size, " bytes, but the device allows ", allowed);
  return {choose_type(context.adapter, backend::Placement::device, needs.memoryTypeBits), needs.size};
}

}  // namespace

VkFormat format_of(const TextureFormat& format) {
  return formats.at(static_cast<std::size_t>(format.type)).at(format.channels / 2);
}

VkFormat bits_format_of(const TextureFormat& format) {
  const std::size_t bytes = format.texel_bytes();
  if (bytes < 4) return format_of({bytes == 1 ? ChannelType::uint8 : ChannelType::uint16});
  return format_of({ChannelType::uint32, narrow(bytes / 4)});
}

Image::Image(Allocator& allocator, const TextureArrayOptions& options)
    : context_(allocator.context()),
      options_(options),
      image_(context_, image_info(context_.adapter, options), "creating a texture array"),
      backing_(context_, allocator.usage(), request_for(context_, image_.get())) {
  check(context_.vk.vkBindImageMemory(context_.device, image_.get(), backing_.get(), 0), "creating a texture array");
}

OwnedView Image::view_for_sampling() const {
  return view(format_of(options_.format), VK_IMAGE_USAGE_SAMPLED_BIT, 0, options_.levels);
}

OwnedView Image::view_for_storage(std::uint32_t level) const {
  return view(bits_format_of(options_.format), VK_IMAGE_USAGE_STORAGE_BIT, level, 1);
}

OwnedView Image::view(VkFormat format, VkImageUsageFlags usage, std::uint32_t level, std::uint32_t levels) const {
  auto use = make<VkImageViewUsageCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO);
  use.usage = usage;
  auto info = make<VkImageViewCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO);
  info.image = image_.get();
  info.viewType = options_.shape == TextureShape::tex3d ? VK_IMAGE_VIEW_TYPE_3D
                  : backend::is_layered(options_.shape) ? VK_IMAGE_VIEW_TYPE_2D_ARRAY
                                                        : VK_IMAGE_VIEW_TYPE_2D;
  info.format = format;
  info.subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, level, levels, 0, VK_REMAINING_ARRAY_LAYERS};
  chain(info, use);
  return {context_, info, "creating a view of a texture array"};
}

ImageTransfer transfer_for(const Allocator& allocator, const backend::TexelCopy& copy) {
  const bool to_image = copy.to.array != nullptr;
  const backend::TexelPlace& texels = to_image ? copy.to : copy.from;
  const backend::TexelPlace& rows = to_image ? copy.from : copy.to;
  const auto& image = static_cast<const Image&>(*texels.array);
  const backend::Box box{copy.extent.width * copy.texel_bytes, copy.extent.height, copy.extent.depth};
  return {.image = image.handle(),
          .is_volume = image.options().shape == TextureShape::tex3d,
          .level = texels.level,
          .first = texels.first,
          .extent = copy.extent,
          .texel_bytes = copy.texel_bytes,
          .buffer = allocator.locate(rows.address, box.reach(rows.pitches)),
          .pitches = rows.pitches,
          .to_image = to_image};
}

}  // namespace gantry::vulkan

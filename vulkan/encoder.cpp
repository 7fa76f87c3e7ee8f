#include "vulkan/encoder.hpp"

#include <algorithm>
#include <tuple>

#include "base/arithmetic.hpp"
#include "vulkan/grid_parts.hpp"

namespace gantry::vulkan {
namespace {

VkCommandPoolCreateInfo pool_info(std::uint32_t family) {
  auto info = make<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
  info.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
  info.queueFamilyIndex = family;
  return info;
}

/// In words. A narrow row counts as a wide one, since it is a region or a command all the same.
double work_of_rows(std::size_t bytes, std::size_t rows) noexcept {
  return static_cast<double>(std::max<std::size_t>(bytes / 4, 4096) * rows);
}

}  // namespace

bool operator==(const Dispatch& one, const Dispatch& other) noexcept {
  const auto settings = [](const Dispatch& dispatch) {
    return std::tie(dispatch.pipeline, dispatch.grid, dispatch.buffers);
  };
  // The pipeline decides the other members, and an address that takes the first push constants is not in them yet.
  const std::size_t first = one.spilled.empty() ? 0 : sizeof(backend::Address);
  return settings(one) == settings(other) && std::ranges::equal(one.spilled, other.spilled) &&
         std::equal(one.push.begin() + first, one.push.begin() + one.push_bytes, other.push.begin() + first);
}

double work_of(const Transfer& transfer) noexcept {
  return work_of_rows(transfer.box.bytes, transfer.box.rows * transfer.box.slices);
}

double work_of(const Filling& filling) noexcept { return work_of_rows(filling.bytes, filling.rows); }

double work_of(const ImageTransfer& transfer) noexcept {
  const Extent& extent = transfer.extent;
  return static_cast<double>(extent.width * extent.height * extent.depth * transfer.texel_bytes) / 4;
}

CommandPool::CommandPool(const Context& context, std::uint32_t family)
    : context_(context), pool_(context, pool_info(family), "creating a command pool") {}

VkCommandBuffer CommandPool::allocate() {
  auto info = make<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  info.commandPool = pool_.get();
  info.commandBufferCount = 1;
  VkCommandBuffer buffer = VK_NULL_HANDLE;
  check(context_.vk.vkAllocateCommandBuffers(context_.device, &info, &buffer), "allocating a command buffer");
  return buffer;
}

void Encoder::begin(VkCommandBuffer buffer, VkCommandBufferUsageFlags usage) {
  auto info = make<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  info.flags = usage;
  check(vk_.vkBeginCommandBuffer(buffer, &info), "beginning a command buffer");
  buffer_ = buffer;
  bound_ = VK_NULL_HANDLE;
  has_textures_ = false;
}

void Encoder::write_barrier(const Stages& from, const Stages& to) {
  auto barrier = make<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
  barrier.srcAccessMask = from.writes;
  barrier.dstAccessMask = to.reads | to.writes;
  vk_.vkCmdPipelineBarrier(buffer_, from.stages, to.stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

void Encoder::push(const Dispatch& dispatch, std::uint32_t offset, std::uint32_t bytes, const void* values) {
  if (bytes != 0) vk_.vkCmdPushConstants(buffer_, dispatch.layout, VK_SHADER_STAGE_COMPUTE_BIT, offset, bytes, values);
}

void Encoder::write_parameters(const Dispatch& dispatch, const Place& to) {
  vk_.vkCmdUpdateBuffer(buffer_, to.buffer, to.offset, dispatch.spilled.size(), dispatch.spilled.data());
}

void Encoder::write(const Dispatch& dispatch, backend::Address parameters) {
  std::uint32_t pushed = 0;
  if (!dispatch.spilled.empty()) [[unlikely]] {
    pushed = sizeof parameters;
    push(dispatch, 0, pushed, &parameters);
  }
  if (std::exchange(bound_, dispatch.pipeline) != dispatch.pipeline) {
    vk_.vkCmdBindPipeline(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch.pipeline);
  }
  if (dispatch.textures != VK_NULL_HANDLE && !std::exchange(has_textures_, true)) {
    vk_.vkCmdBindDescriptorSets(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch.layout, 0, 1, &dispatch.textures, 0,
                                nullptr);
  }
  if (dispatch.buffers) [[unlikely]] {
    const std::vector<VkDescriptorSet>& sets = dispatch.buffers->sets;
    vk_.vkCmdBindDescriptorSets(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch.layout, 0,
                                static_cast<std::uint32_t>(sets.size()), sets.data(), 0, nullptr);
    has_textures_ = false;
  }
  push(dispatch, pushed, dispatch.push_bytes - pushed, dispatch.push.data() + pushed);
  if (dispatch.in_parts) [[unlikely]] {
    dispatch_in_parts(dispatch);
  } else {
    vk_.vkCmdDispatch(buffer_, dispatch.grid.x, dispatch.grid.y, dispatch.grid.z);
  }
}

/// Vulkan allows 65,535 along y and z as CUDA does, so only x is ever cut.
void Encoder::dispatch_in_parts(const Dispatch& dispatch) {
  const std::uint32_t most = context_.adapter.limits.maxComputeWorkGroupCount[0];
  for (std::uint32_t first = 0; first < dispatch.grid.x;) {
    const std::uint32_t count = std::min(most, dispatch.grid.x - first);
    const GridPart part{first, dispatch.grid.x - count};
    push(dispatch, dispatch.push_bytes, sizeof part, &part);
    vk_.vkCmdDispatch(buffer_, count, dispatch.grid.y, dispatch.grid.z);
    first += count;
  }
}

void Encoder::write(const Transfer& transfer) {
  const auto& [from, to, box, from_pitches, to_pitches] = transfer;
  std::array<VkBufferCopy, 256> regions;
  std::uint32_t count = 0;
  for (std::size_t slice = 0; slice < box.slices; ++slice) {
    for (std::size_t row = 0; row < box.rows; ++row) {
      if (count == regions.size())
        vk_.vkCmdCopyBuffer(buffer_, from.buffer, to.buffer, std::exchange(count, 0), regions.data());
      regions[count++] = {from.offset + slice * from_pitches.slice_bytes + row * from_pitches.row_bytes,
                          to.offset + slice * to_pitches.slice_bytes + row * to_pitches.row_bytes, box.bytes};
    }
  }
  vk_.vkCmdCopyBuffer(buffer_, from.buffer, to.buffer, count, regions.data());
}

void Encoder::write(const Filling& filling) {
  for (std::size_t row = 0; row < filling.rows; ++row) fill_row(filling, filling.to.offset + row * filling.pitch);
}

void Encoder::fill_row(const Filling& filling, VkDeviceSize start) {
  const VkDeviceSize end = start + filling.bytes;
  const VkDeviceSize words_start = std::min(round_up(start, 4), end);
  const VkDeviceSize words_end = std::max(end / 4 * 4, words_start);
  if (words_end != words_start)
    vk_.vkCmdFillBuffer(buffer_, filling.to.buffer, words_start, words_end - words_start, filling.word);

  std::array<VkBufferCopy, 6> edges{};
  std::uint32_t count = 0;
  const auto add_edge = [&](VkDeviceSize from, VkDeviceSize to) {
    for (VkDeviceSize at = from; at < to; ++at) {
      edges[count++] = {filling.byte_values.offset + (filling.word >> (8 * (at % 4)) & 0xFFU), at, 1};
    }
  };
  add_edge(start, words_start);
  add_edge(words_end, end);
  if (count != 0) vk_.vkCmdCopyBuffer(buffer_, filling.byte_values.buffer, filling.to.buffer, count, edges.data());
}

void Encoder::write(const ImageTransfer& transfer) {
  auto [image, is_volume, level, first, extent, texel_bytes, buffer, pitches, to_image] = transfer;
  const auto narrow = [](std::size_t count) { return static_cast<std::uint32_t>(count); };
  const VkBufferImageCopy region{
      buffer.offset,
      narrow(pitches.row_bytes / texel_bytes),
      narrow(pitches.slice_bytes / pitches.row_bytes),
      {VK_IMAGE_ASPECT_COLOR_BIT, level, is_volume ? 0 : narrow(first.z), is_volume ? 1 : narrow(extent.depth)},
      {static_cast<int>(first.x), static_cast<int>(first.y), is_volume ? static_cast<int>(first.z) : 0},
      {narrow(extent.width), narrow(extent.height), is_volume ? narrow(extent.depth) : 1}};
  if (to_image) {
    vk_.vkCmdCopyBufferToImage(buffer_, buffer.buffer, image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  } else {
    vk_.vkCmdCopyImageToBuffer(buffer_, image, VK_IMAGE_LAYOUT_GENERAL, buffer.buffer, 1, &region);
  }
}

void Encoder::write(const ImagePreparation& preparation) {
  constexpr Stages any = Stages::either();
  auto barrier = make<VkImageMemoryBarrier>(VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER);
  barrier.dstAccessMask = any.reads | any.writes;
  barrier.newLayout = VK_IMAGE_LAYOUT_GENERAL;
  barrier.srcQueueFamilyIndex = barrier.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED;
  barrier.image = preparation.image;
  barrier.subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS};
  vk_.vkCmdPipelineBarrier(buffer_, any.stages, any.stages, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

void Encoder::write_timestamp(VkQueryPool pool, std::uint32_t index) {
  vk_.vkCmdResetQueryPool(buffer_, pool, index, 1);
  vk_.vkCmdWriteTimestamp(buffer_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, index);
}

void Encoder::end() { check(vk_.vkEndCommandBuffer(buffer_), "ending a command buffer"); }

}  // namespace gantry::vulkan

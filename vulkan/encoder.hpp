#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <gantry/dim3.hpp>

#include "vulkan/adapter.hpp"
#include "vulkan/bindings.hpp"
#include "vulkan/context.hpp"
#include "vulkan/memory.hpp"

namespace gantry::vulkan {

// Commands as plain data, so that a graph can keep them.

struct Dispatch {
  VkPipeline pipeline;
  VkPipelineLayout layout;
  /// Null unless the kernel uses textures.
  VkDescriptorSet textures;
  Dim3 grid;
  std::uint32_t block_threads;
  /// Whether the grid is past the device's limit, and the pipeline takes `GridPart` after the parameters.
  bool in_parts;
  std::uint32_t push_bytes;
  std::array<std::byte, most_push_bytes> push;
  /// Parameters that go through memory, whose address then takes the first push constants.
  std::span<const std::byte> spilled;
  /// Null unless the kernel binds some. It must be held for as long as the command may run.
  std::shared_ptr<const BoundSets> buffers;

  friend bool operator==(const Dispatch& one, const Dispatch& other) noexcept;
};

/// Each row is a region or a command of its own, so a tall box comes in parts, between which a batch may end.
constexpr std::size_t most_rows_in_command = 4096;

struct Transfer {
  Place from;
  Place to;
  backend::Box box;
  Pitches from_pitches;
  Pitches to_pitches;

  friend bool operator==(const Transfer&, const Transfer&) noexcept = default;
};

/// Between a box of an image and a buffer, in either direction.
struct ImageTransfer {
  VkImage image;
  /// Otherwise z counts layers.
  bool is_volume;
  std::uint32_t level;
  Position first;
  Extent extent;
  std::size_t texel_bytes;
  Place buffer;
  Pitches pitches;
  bool to_image;

  friend bool operator==(const ImageTransfer&, const ImageTransfer&) noexcept = default;
};

/// Gives a new image the layout that it keeps.
struct ImagePreparation {
  VkImage image;
};

struct Filling {
  Place to;
  std::size_t bytes;
  std::uint32_t word;
  std::size_t rows;
  std::size_t pitch;
  /// Holds the values 0 to 255 in order. Vulkan fills whole words, so the bytes at the edges are copied from here.
  Place byte_values;

  friend bool operator==(const Filling&, const Filling&) noexcept = default;
};

// Threads launched, and words moved.
inline double work_of(const Dispatch& dispatch) noexcept {
  return static_cast<double>(dispatch.block_threads) * dispatch.grid.x * dispatch.grid.y * dispatch.grid.z;
}
double work_of(const Transfer& transfer) noexcept;
double work_of(const Filling& filling) noexcept;
double work_of(const ImageTransfer& transfer) noexcept;
inline double work_of(const ImagePreparation& /*preparation*/) noexcept { return 0; }

/// Enough that a submission should end. Some drivers reset a device on which one runs for two seconds, and beside this
/// much work another submission costs nothing.
constexpr double long_work = 0x1p26;

/// One side of a barrier.
struct Stages {
  static constexpr Stages compute() noexcept {
    return {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT};
  }
  static constexpr Stages copying() noexcept {
    return {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
  }
  static constexpr Stages host() noexcept { return {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT, 0}; }
  static constexpr Stages either() noexcept { return compute() | copying(); }

  constexpr Stages operator|(const Stages& other) const noexcept {
    return {stages | other.stages, reads | other.reads, writes | other.writes};
  }

  friend bool operator==(const Stages&, const Stages&) noexcept = default;

  VkPipelineStageFlags stages = 0;
  VkAccessFlags reads = 0;
  VkAccessFlags writes = 0;
};

/// A barrier that names uniforms may cost more, so only kernels that have some pay for it.
inline Stages stages_of(const Dispatch& dispatch) noexcept {
  if (!dispatch.buffers || !dispatch.buffers->has_uniforms) [[likely]]
    return Stages::compute();
  return Stages::compute() | Stages{0, VK_ACCESS_UNIFORM_READ_BIT, 0};
}
template <class Copying>
Stages stages_of(const Copying& /*command*/) noexcept {
  return Stages::copying();
}

/// Command buffers of one queue family, which live as long as this.
class CommandPool {
 public:
  explicit CommandPool(const Context& context) : CommandPool(context, context.adapter.queue_family) {}
  CommandPool(const Context& context, std::uint32_t family);

  VkCommandBuffer allocate();

 private:
  const Context& context_;
  OwnedCommandPool pool_;
};

/// Writes commands into one command buffer at a time. Their order is the caller's to ensure.
class Encoder {
 public:
  explicit Encoder(const Context& context) : context_(context), vk_(context.vk) {}

  void begin(VkCommandBuffer buffer, VkCommandBufferUsageFlags usage);
  /// If each barrier's first side holds the second of the one before, the chain orders any two commands.
  void write_barrier(const Stages& from, const Stages& to);
  /// A copy of the spilled ones, whose address the dispatch is then given.
  void write_parameters(const Dispatch& dispatch, const Place& to);
  void write(const Dispatch& dispatch, backend::Address parameters);
  void write(const Transfer& transfer);
  void write(const Filling& filling);
  void write(const ImageTransfer& transfer);
  void write(const ImagePreparation& preparation);
  void write_timestamp(VkQueryPool pool, std::uint32_t index);
  void end();

 private:
  void fill_row(const Filling& filling, VkDeviceSize start);
  void dispatch_in_parts(const Dispatch& dispatch);
  void push(const Dispatch& dispatch, std::uint32_t offset, std::uint32_t bytes, const void* values);

  const Context& context_;
  const Table& vk_;
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
  VkPipeline bound_ = VK_NULL_HANDLE;
  bool has_textures_ = false;
};

}  // namespace gantry::vulkan

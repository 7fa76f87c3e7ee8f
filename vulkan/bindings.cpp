#include "vulkan/bindings.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gantry::vulkan {
namespace {

constexpr std::uint32_t launches_in_pool = 64;

VkDescriptorType type_of(const Interface::Buffer& buffer) noexcept {
  return buffer.is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

std::uint32_t count_of(std::span<const Interface::Buffer> buffers, bool uniform) noexcept {
  return static_cast<std::uint32_t>(std::ranges::count(buffers, uniform, &Interface::Buffer::is_uniform));
}

}  // namespace

Bindings::Bindings(const Allocator& allocator, std::vector<Interface::Buffer> buffers, std::string label)
    : allocator_(allocator), context_(allocator.context()), buffers_(std::move(buffers)), label_(std::move(label)) {
  const VkPhysicalDeviceLimits& limits = context_.adapter.limits;
  const auto require_at_most = [&](std::uint64_t count, std::uint32_t most, const char* noun) {
    if (count > most) fail(ErrorCode::limit_exceeded, label_, " has ", count, noun, ", but the device allows ", most);
  };
  require_at_most(std::uint64_t{buffers_.back().set} + 1, limits.maxBoundDescriptorSets, " descriptor sets");
  require_at_most(count_of(buffers_, false), limits.maxPerStageDescriptorStorageBuffers, " storage buffers");
  require_at_most(count_of(buffers_, true), limits.maxPerStageDescriptorUniformBuffers, " uniform buffers");

  for (std::uint32_t set = 0; set <= buffers_.back().set; ++set) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const Interface::Buffer& buffer : buffers_) {
      if (buffer.set != set) continue;
      if (buffer.element == 0)
        bindings.push_back({buffer.binding, type_of(buffer), 0, VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
      ++bindings.back().descriptorCount;
    }
    auto info = make<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
    info.bindingCount = static_cast<std::uint32_t>(bindings.size());
    info.pBindings = bindings.data();
    handles_.push_back(layouts_.emplace_back(context_, info, "laying out a kernel's bindings").get());
  }
}

std::shared_ptr<const BoundSets> Bindings::bind(const backend::Launch& launch) {
  std::shared_ptr<const BoundSets> bound(take(), [self = shared_from_this()](const BoundSets* returned) {
    const std::lock_guard lock(self->mutex_);
    self->spare_.push_back(returned);
  });
  // They keep their room, so that a launch does not allocate for them.
  static thread_local std::vector<VkDescriptorBufferInfo> places;
  static thread_local std::vector<VkWriteDescriptorSet> writes;
  places.resize(buffers_.size());
  writes.clear();
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Interface::Buffer& buffer = buffers_[i];
    if (!buffer.is_used) continue;
    places[i] = describe(launch, i);
    auto& write = writes.emplace_back(make<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET));
    write.dstSet = bound->sets[buffer.set];
    write.dstBinding = buffer.binding;
    write.dstArrayElement = buffer.element;
    write.descriptorCount = 1;
    write.descriptorType = type_of(buffer);
    write.pBufferInfo = &places[i];
  }
  context_.vk.vkUpdateDescriptorSets(context_.device, static_cast<std::uint32_t>(writes.size()), writes.data(), 0,
                                     nullptr);
  return bound;
}

VkDescriptorBufferInfo Bindings::describe(const backend::Launch& launch, std::size_t index) const {
  const Interface::Buffer& buffer = buffers_[index];
  const VkPhysicalDeviceLimits& limits = context_.adapter.limits;
  const auto refuse = [&](ErrorCode code, const auto&... reason) {
    fail(code, "argument ", index + 1, " of ", label_, ", for binding ", buffer.binding, " of set ", buffer.set,
         reason...);
  };
  backend::Address start = 0;
  std::memcpy(&start, launch.arguments[index], sizeof start);
  std::size_t bytes = launch.view_bytes[index];
  if (const std::size_t least = std::max<std::size_t>(buffer.least_bytes, 1); bytes < least)
    refuse(ErrorCode::invalid_argument, ", is a view of ", bytes, " bytes, but the kernel needs at least ", least);
  if (buffer.is_uniform) bytes = buffer.least_bytes;
  if (const std::size_t most = buffer.is_uniform ? limits.maxUniformBufferRange : limits.maxStorageBufferRange;
      bytes > most)
    refuse(ErrorCode::limit_exceeded, ", has ", bytes, " bytes, but the device binds at most ", most);
  const Place place = allocator_.locate(start, bytes, buffer.is_uniform ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT : 0);
  const VkDeviceSize alignment =
      buffer.is_uniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment;
  if (place.offset % alignment != 0)
    refuse(ErrorCode::invalid_argument, ", must start at a multiple of ", alignment, " bytes in its buffer");
  return {place.buffer, place.offset, bytes};
}

const BoundSets* Bindings::take() {
  const std::lock_guard lock(mutex_);
  if (spare_.empty()) add_pool();
  const BoundSets* bound = spare_.back();
  spare_.pop_back();
  return bound;
}

void Bindings::add_pool() {
  std::vector<VkDescriptorPoolSize> sizes{
      {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, launches_in_pool * count_of(buffers_, false)},
      {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, launches_in_pool * count_of(buffers_, true)}};
  std::erase_if(sizes, [](const VkDescriptorPoolSize& size) { return size.descriptorCount == 0; });
  const auto set_count = static_cast<std::uint32_t>(handles_.size());
  auto pool = make<VkDescriptorPoolCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO);
  pool.maxSets = launches_in_pool * set_count;
  pool.poolSizeCount = static_cast<std::uint32_t>(sizes.size());
  pool.pPoolSizes = sizes.data();
  auto info = make<VkDescriptorSetAllocateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO);
  info.descriptorPool = pools_.emplace_back(context_, pool, "making descriptor sets").get();
  info.descriptorSetCount = set_count;
  info.pSetLayouts = handles_.data();
  // Room for all, so that giving one back cannot fail.
  spare_.reserve(pools_.size() * launches_in_pool);
  for (std::uint32_t i = 0; i < launches_in_pool; ++i) {
    BoundSets bound{std::vector<VkDescriptorSet>(set_count), count_of(buffers_, true) != 0};
    check(context_.vk.vkAllocateDescriptorSets(context_.device, &info, bound.sets.data()), "making descriptor sets");
    spare_.push_back(&all_.emplace_back(std::move(bound)));
  }
}

}  // namespace gantry::vulkan

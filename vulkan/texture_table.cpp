#include "vulkan/texture_table.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "ptx/texture_handle.hpp"

namespace gantry::vulkan {
namespace {

using namespace ptx::textures;

constexpr auto places = static_cast<std::uint32_t>(index.count());
/// By binding.
constexpr std::array<VkDescriptorPoolSize, 3> contents{{{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, places},
                                                        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, places},
                                                        {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, places}}};

VkDescriptorSetLayout create_layout(const Context& context) {
  std::array<VkDescriptorSetLayoutBinding, contents.size()> bindings{};
  for (std::uint32_t i = 0; i < bindings.size(); ++i)
    bindings[i] = {i, contents[i].type, places, VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
  std::array<VkDescriptorBindingFlags, contents.size()> each{};
  each.fill(VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT | VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT |
            VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT);
  auto flags = make<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  flags.bindingCount = each.size();
  flags.pBindingFlags = each.data();
  auto info = make<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
  info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
  info.bindingCount = bindings.size();
  info.pBindings = bindings.data();
  chain(info, flags);
  VkDescriptorSetLayout layout = VK_NULL_HANDLE;
  check(context.vk.vkCreateDescriptorSetLayout(context.device, &info, nullptr, &layout),
        "laying out the table of textures");
  return layout;
}

VkDescriptorPoolCreateInfo pool_info() {
  auto info = make<VkDescriptorPoolCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO);
  info.flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT;
  info.maxSets = 1;
  info.poolSizeCount = contents.size();
  info.pPoolSizes = contents.data();
  return info;
}

}  // namespace

// Updating after binding brings limits far above its size.
bool has_textures(const Context& context) noexcept {
  const FeatureChain& enabled = context.enabled;
  return std::ranges::all_of(std::array{enabled.v12.runtimeDescriptorArray, enabled.v12.descriptorBindingPartiallyBound,
                                        enabled.v12.descriptorBindingUpdateUnusedWhilePending,
                                        enabled.v12.descriptorBindingSampledImageUpdateAfterBind,
                                        enabled.v12.descriptorBindingStorageImageUpdateAfterBind,
                                        enabled.v12.descriptorBindingUniformTexelBufferUpdateAfterBind,
                                        enabled.v12.shaderSampledImageArrayNonUniformIndexing,
                                        enabled.v12.shaderUniformTexelBufferArrayDynamicIndexing,
                                        enabled.v12.shaderStorageImageArrayNonUniformIndexing,
                                        enabled.v12.shaderUniformTexelBufferArrayNonUniformIndexing,
                                        enabled.head.features.shaderStorageImageExtendedFormats},
                             [](VkBool32 flag) { return flag != VK_FALSE; });
}

TextureTable::TextureTable(const Context& context)
    : context_(context),
      layout_(context, create_layout(context)),
      pool_(context, pool_info(), "making the table of textures"),
      free_(places - 1) {
  VkDescriptorSetLayout own = layout();
  auto info = make<VkDescriptorSetAllocateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO);
  info.descriptorPool = pool_.get();
  info.descriptorSetCount = 1;
  info.pSetLayouts = &own;
  check(context.vk.vkAllocateDescriptorSets(context.device, &info, &set_), "making the table of textures");
  std::iota(free_.rbegin(), free_.rend(), 1);
}

std::uint32_t TextureTable::add(std::uint32_t binding, const VkDescriptorImageInfo* image,
                                const VkBufferView* buffer) const {
  const std::lock_guard lock(mutex_);
  if (free_.empty())
    fail(ErrorCode::out_of_memory, "the device allows ", places - 1, " textures and surfaces at a time");
  auto write = make<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
  write.dstSet = set_;
  write.dstBinding = binding;
  write.dstArrayElement = free_.back();
  write.descriptorCount = 1;
  write.descriptorType = contents.at(binding).type;
  write.pImageInfo = image;
  write.pTexelBufferView = buffer;
  context_.vk.vkUpdateDescriptorSets(context_.device, 1, &write, 0, nullptr);
  free_.pop_back();
  return write.dstArrayElement;
}

TextureTable::Entry::Entry(const TextureTable& table, VkImageView view, VkSampler sampler) : table_(table) {
  const VkDescriptorImageInfo image{sampler, view, VK_IMAGE_LAYOUT_GENERAL};
  index_ = table.add(sampler != VK_NULL_HANDLE ? sampled_images : storage_images, &image, nullptr);
}

TextureTable::Entry::Entry(const TextureTable& table, VkBufferView view)
    : table_(table), index_(table.add(texel_buffers, nullptr, &view)) {}

TextureTable::Entry::~Entry() {
  const std::lock_guard lock(table_.mutex_);
  table_.free_.push_back(index_);
}

}  // namespace gantry::vulkan

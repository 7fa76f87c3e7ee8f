#include "vulkan/kernel.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "base/arithmetic.hpp"
#include "vulkan/compiler/pipeline_cache.hpp"
#include "vulkan/grid_parts.hpp"
#include "vulkan/validate.hpp"

namespace gantry::vulkan {
namespace {

/// Vulkan has no occupancy query. This size suits the GPUs of all vendors.
constexpr std::uint32_t usual_block_threads = 256;
constexpr std::size_t shared_granularity = 256;

/// With room for a `GridPart`, where there is any.
OwnedLayout create_layout(const Context& context, const Interface& interface) {
  const std::size_t bytes =
      std::min(interface.push_bytes + sizeof(GridPart), context.adapter.properties.limits.max_parameter_bytes);
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, static_cast<std::uint32_t>(bytes)};
  auto info = make<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  info.pushConstantRangeCount = 1;
  info.pPushConstantRanges = &range;
  return {context, info, "creating a pipeline layout"};
}

}  // namespace

Module::Module(const Context& context, const backend::Code& code, bool loops_are_safe)
    : context_(context),
      name_(code.name),
      words_(code.bytes.size() / sizeof(std::uint32_t)),
      loops_are_safe_(loops_are_safe) {
  std::memcpy(words_.data(), code.bytes.data(), words_.size() * sizeof(std::uint32_t));
  validate(context_, words_, name_);
}

Status Module::list_kernels(std::vector<std::string>& symbols) noexcept {
  return guarded([&] { symbols = compute_entry_points(words_); });
}

Status Module::find_kernel(const std::string& symbol, std::unique_ptr<backend::Kernel>& kernel) noexcept {
  return guarded([&] { kernel = std::make_unique<Kernel>(*this, symbol); });
}

Kernel::Kernel(const Module& module, std::string entry)
    : module_(module),
      context_(module.context_),
      entry_(std::move(entry)),
      interface_(reflect(module.words_, entry_)),
      layout_(create_layout(context_, interface_)) {
  const std::uint32_t most_threads = context_.adapter.properties.limits.max_block_threads;
  info_ = {interface_.parameters, most_threads, std::min(usual_block_threads, most_threads), interface_.fixed_block};
  info_.static_shared_bytes = interface_.fixed_shared_bytes;
  refuse_if_unfit();
}

void Kernel::refuse_if_unfit() const {
  const DeviceProperties& device = context_.adapter.properties;
  const std::string kernel = text::join("kernel '", entry_, "' in '", module_.name_, '\'');
  if (interface_.has_descriptors) {
    fail(ErrorCode::unsupported, kernel,
         " binds descriptors; pass its buffers as buffer_reference pointers in push constants");
  }
  if (interface_.has_loops && !module_.loops_are_safe_) {
    fail(ErrorCode::unsupported, kernel, " has a loop, which needs Feature::kernel_loops; the driver, ", device.driver,
         ", ends long loops early without an error, so use a newer one");
  }
  if (interface_.push_bytes > device.limits.max_parameter_bytes) {
    fail(ErrorCode::limit_exceeded, kernel, " has ", interface_.push_bytes,
         " bytes of parameters, but the device allows ", device.limits.max_parameter_bytes,
         "; pass the large ones through a buffer");
  }
  if (info_.static_shared_bytes > device.limits.max_shared_bytes) {
    fail(ErrorCode::limit_exceeded, kernel, " needs ", info_.static_shared_bytes,
         " bytes of shared memory, but the device allows ", device.limits.max_shared_bytes, "; use a smaller tile");
  }
  std::set<std::uint32_t> ids{shared_bytes_constant};
  for (const auto& id : interface_.block_constants) {
    if (id && !ids.insert(*id).second)
      fail(ErrorCode::unsupported, kernel, " needs a constant of its own for each axis of its block");
  }
}

void Kernel::prepare(const backend::Launch& launch, Dispatch& dispatch) const {
  const Shape shape{{launch.block.x, launch.block.y, launch.block.z},
                    dynamic_shared_for(launch.shared_bytes),
                    launch.grid.x > context_.adapter.limits.maxComputeWorkGroupCount[0]};
  const auto* variant = latest_.load(std::memory_order_acquire);
  if (variant == nullptr || variant->first != shape) [[unlikely]]
    variant = &find_variant(shape);

  dispatch.pipeline = variant->second.get();
  dispatch.layout = layout_.get();
  dispatch.grid = launch.grid;
  dispatch.block_threads = launch.block.x * launch.block.y * launch.block.z;
  dispatch.in_parts = shape.in_parts;
  dispatch.push_bytes = interface_.push_bytes;
  std::memset(dispatch.push.data(), 0, interface_.push_bytes);
  for (std::size_t i = 0; i < interface_.slots.size(); ++i) {
    std::memcpy(&dispatch.push[interface_.slots[i].offset], launch.arguments[i], interface_.slots[i].bytes);
  }
}

/// Rounded up where there is room, so that a size that depends on the data does not compile a pipeline for each value.
std::uint32_t Kernel::dynamic_shared_for(std::size_t asked) const {
  if (!interface_.least_dynamic_shared) return 0;
  const std::size_t room = context_.adapter.properties.limits.max_shared_bytes - info_.static_shared_bytes;
  const std::size_t rounded = round_up(asked, shared_granularity);
  return std::max(*interface_.least_dynamic_shared, static_cast<std::uint32_t>(rounded < room ? rounded : asked));
}

Constants Kernel::constants_for(const Shape& shape) const {
  Constants constants;
  for (std::size_t axis = 0; axis < shape.block.size(); ++axis) {
    if (const auto& id = interface_.block_constants[axis]) constants[*id] = shape.block[axis];
  }
  if (interface_.least_dynamic_shared) constants[shared_bytes_constant] = shape.shared_bytes;
  return constants;
}

const Kernel::Variants::value_type& Kernel::find_variant(const Shape& shape) const {
  std::unique_lock lock(mutex_);
  auto found = variants_.find(shape);
  if (found == variants_.end()) {
    // Compiling takes long, and other threads may be launching other shapes.
    lock.unlock();
    VkPipeline pipeline = create_pipeline(shape);
    lock.lock();
    const auto [entry, added] = variants_.try_emplace(shape, context_, pipeline);
    if (!added) context_.vk.vkDestroyPipeline(context_.device, pipeline, nullptr);
    found = entry;
  }
  latest_.store(&*found, std::memory_order_release);
  return *found;
}

VkPipeline Kernel::create_pipeline(const Shape& shape) const {
  const DeviceLimits& limits = context_.adapter.properties.limits;
  const std::string launch = text::join("launch of '", entry_, "' in '", module_.name_, '\'');
  const Constants constants = constants_for(shape);
  const std::size_t shared_bytes = interface_.has_shared ? measure_shared(module_.words_, entry_, constants) : 0;
  if (shared_bytes > limits.max_shared_bytes) {
    fail(ErrorCode::limit_exceeded, launch, " needs ", shared_bytes, " bytes of shared memory, but the device allows ",
         limits.max_shared_bytes, "; use a smaller tile");
  }
  Words rewritten;
  if (shape.in_parts) {
    if (interface_.push_bytes + sizeof(GridPart) > limits.max_parameter_bytes) {
      fail(ErrorCode::limit_exceeded, launch, " has more than ", context_.adapter.limits.maxComputeWorkGroupCount[0],
           " blocks along x, which leaves ", limits.max_parameter_bytes - sizeof(GridPart),
           " bytes for parameters, but it has ", interface_.push_bytes, "; use fewer of either");
    }
    rewritten = for_grid_parts(module_.words_, interface_, shape.block[0]);
    validate(context_, rewritten, module_.name_ + ", rewritten for a long grid");
  }
  const Words& words = shape.in_parts ? rewritten : module_.words_;

  auto shader_info = make<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  shader_info.codeSize = words.size() * sizeof(std::uint32_t);
  shader_info.pCode = words.data();
  const OwnedShader shader(context_, shader_info, "creating a shader module");

  std::vector<VkSpecializationMapEntry> entries;
  Words values;
  for (const auto& [id, value] : constants) {
    entries.push_back({id, static_cast<std::uint32_t>(values.size() * sizeof value), sizeof value});
    values.push_back(value);
  }
  const VkSpecializationInfo specialization{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                            values.size() * sizeof(std::uint32_t), values.data()};
  auto info = make<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.stage = make<VkPipelineShaderStageCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO);
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.module = shader.get();
  info.stage.pName = entry_.c_str();
  info.stage.pSpecializationInfo = &specialization;
  info.layout = layout_.get();
  return create_cached_pipeline(context_, info, words, "compiling for the " + launch);
}

}  // namespace gantry::vulkan

#include "vulkan/kernel.hpp"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"
#include "base/demangle.hpp"
#include "vulkan/compiler/pipeline_cache.hpp"

namespace gantry::vulkan {
namespace {

/// Vulkan has no occupancy query. This size suits the GPUs of all vendors.
constexpr std::uint32_t usual_block_threads = 256;
constexpr std::size_t shared_granularity = 256;

OwnedLayout create_layout(const Context& context, const TextureTable* textures, const Bindings* bindings) {
  VkDescriptorSetLayout table = textures != nullptr ? textures->layout() : VK_NULL_HANDLE;
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, context.adapter.push_bytes};
  auto info = make<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  const std::span<const VkDescriptorSetLayout> sets =
      bindings != nullptr ? bindings->layouts() : std::span(&table, textures != nullptr ? 1 : 0);
  info.setLayoutCount = static_cast<std::uint32_t>(sets.size());
  info.pSetLayouts = sets.data();
  info.pushConstantRangeCount = 1;
  info.pPushConstantRanges = &range;
  return {context, info, "creating a pipeline layout"};
}

}  // namespace

Kernel::Kernel(const Context& context, std::string entry, const std::string& module)
    : context_(context),
      entry_(std::move(entry)),
      label_(text::join("kernel '", text::demangled(entry_), "' in '", module, '\'')) {
  info_.max_block_threads = context.adapter.properties.limits.max_block_threads;
  info_.suggested_block_threads = std::min(usual_block_threads, info_.max_block_threads);
}

Kernel::Variant::Variant(const Kernel& kernel, const Program& program, VkPipelineCreateFlags flags)
    : layout(create_layout(kernel.context_, program.textures, kernel.bindings_.get())),
      textures(program.textures != nullptr ? program.textures->set() : VK_NULL_HANDLE),
      pipeline(kernel.context_, kernel.create_pipeline(program, layout.get(), flags)),
      push_bytes(program.push_bytes),
      spilled_bytes(program.spilled_bytes),
      push_ending(program.push_ending) {}

Status Kernel::describe(KernelAttributes& attributes) noexcept {
  return guarded([&] {
    std::call_once(counted_, [&] { registers_ = count_registers(); });
    attributes.registers = registers_;
    attributes.local_bytes = local_bytes_;
    attributes.constant_bytes = constant_bytes_;
  });
}

/// For the likeliest block. Each driver has its own name for the figure.
std::optional<std::uint32_t> Kernel::count_registers() const {
  if (context_.enabled.executables.pipelineExecutableInfo == VK_FALSE) return std::nullopt;
  const Dim3& fixed = info_.fixed_block;
  const std::uint32_t y = std::max(fixed.y, 1U);
  const std::uint32_t z = std::max(fixed.z, 1U);
  const std::uint32_t x = fixed.x != 0 ? fixed.x : std::max(info_.suggested_block_threads / y / z, 1U);
  const Variant variant(*this, specialize({{x, y, z}, dynamic_shared_for(0), false}),
                        VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR);
  auto executable = make<VkPipelineExecutableInfoKHR>(VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR);
  executable.pipeline = variant.pipeline.get();
  std::uint32_t count = 64;
  std::vector statistics(count,
                         make<VkPipelineExecutableStatisticKHR>(VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR));
  check(context_.vk.vkGetPipelineExecutableStatisticsKHR(context_.device, &executable, &count, statistics.data()),
        "reading a kernel's attributes");
  for (const VkPipelineExecutableStatisticKHR& statistic : std::span(statistics).first(count)) {
    const std::string_view name = statistic.name;
    if (statistic.format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR &&
        (name == "Register Count" || name == "VGPRs"))
      return static_cast<std::uint32_t>(statistic.value.u64);
  }
  return std::nullopt;
}

void Kernel::refuse_loops_if_unsafe() const {
  if (context_.loops_are_safe) return;
  fail(ErrorCode::unsupported, label_, " has a loop, which needs Feature::kernel_loops; the driver, ",
       context_.adapter.properties.driver, ", ends long loops early without an error, so use a newer one");
}

void Kernel::check_shared(std::size_t bytes, std::string_view note) const {
  const std::size_t allowed = context_.adapter.properties.limits.max_shared_bytes;
  if (bytes <= allowed) return;
  fail(ErrorCode::limit_exceeded, label_, " needs ", bytes, " bytes of shared memory", note, ", but the device allows ",
       allowed, "; use a smaller tile");
}

void Kernel::check_parameters(std::size_t bytes, std::size_t allowed) const {
  if (bytes <= allowed) return;
  fail(ErrorCode::limit_exceeded, label_, " has ", bytes, " bytes of parameters, but the device allows ", allowed,
       "; pass the large ones through a buffer");
}

void Kernel::prepare(const backend::Launch& launch, Dispatch& dispatch, Spill& spill) const {
  const Shape shape{{launch.block.x, launch.block.y, launch.block.z},
                    dynamic_shared_for(launch.shared_bytes),
                    launch.grid.x > context_.adapter.limits.maxComputeWorkGroupCount[0]};
  const auto* entry = latest_.load(std::memory_order_acquire);
  if (entry == nullptr || entry->first != shape) [[unlikely]]
    entry = &find_variant(shape);
  const Variant& variant = entry->second;

  dispatch.pipeline = variant.pipeline.get();
  dispatch.layout = variant.layout.get();
  dispatch.textures = variant.textures;
  dispatch.grid = launch.grid;
  dispatch.block_threads = launch.block.x * launch.block.y * launch.block.z;
  dispatch.in_parts = shape.in_parts;
  dispatch.push_bytes = variant.push_bytes;
  dispatch.spilled = {spill.data(), variant.spilled_bytes};
  std::byte* const parameters = variant.spilled_bytes != 0 ? spill.data() : dispatch.push.data();
  std::memset(parameters, 0, variant.spilled_bytes != 0 ? variant.spilled_bytes : variant.push_bytes);
  void* const* arguments = launch.arguments;
  if (bindings_) [[unlikely]] {
    dispatch.buffers = bindings_->bind(launch);
    arguments += bindings_->parameter_count();
  }
  for (std::size_t i = 0; i < slots_.size(); ++i)
    std::memcpy(parameters + slots_[i].offset, arguments[i], slots_[i].bytes);
  if (!variant.push_ending.empty())
    std::ranges::copy_backward(variant.push_ending, dispatch.push.data() + variant.push_bytes);
}

/// Rounded up where there is room, so that a size that depends on the data does not compile a pipeline for each value.
std::uint32_t Kernel::dynamic_shared_for(std::size_t asked) const {
  if (!least_dynamic_shared_) return 0;
  const std::size_t rounded = round_up(asked, shared_granularity);
  return std::max(*least_dynamic_shared_, static_cast<std::uint32_t>(rounded < roundable_shared_ ? rounded : asked));
}

const Kernel::Variants::value_type& Kernel::find_variant(const Shape& shape) const {
  std::unique_lock lock(mutex_);
  auto found = variants_.find(shape);
  if (found == variants_.end()) {
    // Compiling takes long, and other threads may be launching other shapes.
    lock.unlock();
    Variants made;
    made.try_emplace(shape, *this, specialize(shape));
    lock.lock();
    variants_.merge(made);
    found = variants_.find(shape);
  }
  latest_.store(&*found, std::memory_order_release);
  return *found;
}

VkPipeline Kernel::create_pipeline(const Program& program, VkPipelineLayout layout, VkPipelineCreateFlags flags) const {
  auto shader_info = make<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  shader_info.codeSize = program.spirv.size() * sizeof(std::uint32_t);
  shader_info.pCode = program.spirv.data();
  const OwnedShader shader(context_, shader_info, "creating a shader module");

  std::vector<VkSpecializationMapEntry> entries;
  Words values;
  for (const auto& [id, value] : program.constants) {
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
  info.flags = flags;
  info.layout = layout;
  auto subgroups = make<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  if (program.on_subgroups) {
    subgroups.requiredSubgroupSize = context_.adapter.properties.warp_size;
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    chain(info.stage, subgroups);
  }
  return create_cached_pipeline(context_, info, program.spirv, "compiling " + label_);
}

}  // namespace gantry::vulkan

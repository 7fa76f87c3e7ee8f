#include "vulkan/compiler/lower.hpp"

#include <algorithm>
#include <spirv-tools/linker.hpp>

#include "ptx/ptx.hpp"

namespace gantry::vulkan {
namespace {

using Words = std::vector<std::uint32_t>;

/// The usual block, unless the kernel does not allow it.
ptx::Shape shape_for(const ptx::Signature& kernel) {
  ptx::Shape shape;
  if (kernel.max_block_threads != 0) shape.block[0] = std::min(shape.block[0], kernel.max_block_threads);
  if (kernel.required_block[0] != 0) {
    std::ranges::transform(kernel.required_block, shape.block.begin(),
                           [](std::uint32_t size) { return std::max(size, 1U); });
  }
  return shape;
}

Words link(const std::vector<Words>& modules, const std::string& name) {
  if (modules.size() == 1) return modules.front();
  std::string log;
  spvtools::Context context(SPV_ENV_VULKAN_1_2);
  context.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
    log += text::join(message, '\n');
  });
  Words linked;
  if (spvtools::Link(context, modules, &linked) == SPV_SUCCESS) return linked;
  throw Error({ErrorCode::compilation_failed, text::join("the kernels of '", name, "' do not link"), {}, log});
}

}  // namespace

void lower_ptx(backend::Code& code, ModuleFormat output, std::vector<backend::Refusal>& refusals) {
  const ptx::Module module(code.bytes, code.name);
  std::vector<Words> translated;
  std::string reasons;
  for (const ptx::Signature& kernel : module.kernels()) {
    try {
      Words spirv = module.translate(kernel.symbol, {.line_info = code.line_info}, shape_for(kernel)).spirv;
      if (output == ModuleFormat::spirv) translated.push_back(std::move(spirv));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported && error.code() != ErrorCode::limit_exceeded) throw;
      refusals.push_back({kernel.symbol, error.details()});
      reasons += error.message() + '\n';
    }
  }
  if (output != ModuleFormat::spirv) return;
  if (translated.empty())
    throw Error({ErrorCode::unsupported, text::join('\'', code.name, "' has no kernel that Vulkan runs"), {}, reasons});
  const Words linked = link(translated, code.name);
  code.format = ModuleFormat::spirv;
  code.bytes.assign(reinterpret_cast<const char*>(linked.data()), linked.size() * sizeof(std::uint32_t));
}

}  // namespace gantry::vulkan

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "vulkan/context.hpp"

namespace gantry::vulkan {

/// `vkCreateComputePipelines`, with the driver's work kept in `context.cache`. `spirv` is the code of the stage's
/// module. Throws a `Failure` that says it was `doing` that.
VkPipeline create_cached_pipeline(const Context& context, const VkComputePipelineCreateInfo& info,
                                  std::span<const std::uint32_t> spirv, std::string_view doing);

}  // namespace gantry::vulkan

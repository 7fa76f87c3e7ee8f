#pragma once

#include <string>

#include "vulkan/context.hpp"
#include "vulkan/spirv.hpp"

namespace gantry::vulkan {

/// Drivers assume valid input, and may crash on any other. Throws if the module is invalid, or needs what the device
/// has not enabled.
void validate(const Context& context, const Words& module, const std::string& name);

}  // namespace gantry::vulkan

#pragma once

#include <memory>

#include "backends/contract/module.hpp"
#include "vulkan/memory.hpp"

namespace gantry::vulkan {

/// A module in the native format, whose kernels take their parameters in push constants.
std::unique_ptr<backend::Module> load_spirv(const Allocator& allocator, const backend::Code& code);

}  // namespace gantry::vulkan

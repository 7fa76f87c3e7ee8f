#pragma once

#include <memory>

#include "backends/contract/module.hpp"

namespace gantry::vulkan {

/// GLSL compute shaders to SPIR-V, through glslang.
std::unique_ptr<backend::Compiler> start_compiler();

}  // namespace gantry::vulkan

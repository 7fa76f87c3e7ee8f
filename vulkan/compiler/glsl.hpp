#pragma once

#include <string>

#include "backends/contract/compiler.hpp"

namespace gantry::vulkan {

std::string glslang_version();

/// A GLSL compute shader to SPIR-V.
backend::Compiled compile_glsl(const backend::CompileRequest& request);

}  // namespace gantry::vulkan

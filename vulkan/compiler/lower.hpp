#pragma once

#include <vector>

#include "backends/contract/compiler.hpp"

namespace gantry::vulkan {

/// `backend::Compiler::lower` for PTX, with a current desktop GPU in place of a device.
void lower_ptx(backend::Code& code, ModuleFormat output, std::vector<backend::Refusal>& refusals);

}  // namespace gantry::vulkan

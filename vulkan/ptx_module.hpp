#pragma once

#include <memory>

#include "backends/contract/module.hpp"
#include "vulkan/stream.hpp"

namespace gantry::vulkan {

/// Parses the module and sets up its variables. A kernel is translated at look-up, and again for each further shape.
std::unique_ptr<backend::Module> load_ptx(Services& services, const backend::Code& code);

}  // namespace gantry::vulkan

#pragma once

#include <memory>

#include "backends/contract/textures.hpp"
#include "vulkan/stream.hpp"

namespace gantry::vulkan {

/// Null if the device lacks what they need.
std::unique_ptr<backend::Textures> textures(Services& services);

}  // namespace gantry::vulkan

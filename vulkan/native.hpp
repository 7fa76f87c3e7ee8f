#pragma once

#include <memory>

#include "backends/contract/native.hpp"
#include "vulkan/stream.hpp"

namespace gantry::vulkan {

std::unique_ptr<backend::VulkanObjects> vulkan_objects(Services& services);

}  // namespace gantry::vulkan

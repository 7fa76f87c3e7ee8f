#pragma once

#include <memory>

#include "backends/contract/virtual_memory.hpp"
#include "vulkan/stream.hpp"

namespace gantry::vulkan {

/// An address range is a sparse buffer. Null if the device has none that may have gaps, and share memory.
std::unique_ptr<backend::VirtualMemory> virtual_memory(Services& services);

}  // namespace gantry::vulkan

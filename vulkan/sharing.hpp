#pragma once

#include <memory>

#include "backends/contract/sharing.hpp"
#include "vulkan/stream.hpp"

// Each object is a descriptor underneath, and its ticket names an `os::Offer` of that.
namespace gantry::vulkan {

/// Null if the device cannot.
std::unique_ptr<backend::MemorySharing> memory_sharing(Services& services);
/// Likewise.
std::unique_ptr<backend::ExternalMemory> external_memory(Services& services);
std::unique_ptr<backend::EventSharing> event_sharing(Services& services);

}  // namespace gantry::vulkan

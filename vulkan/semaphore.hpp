#pragma once

#include <memory>

#include "backends/contract/external.hpp"
#include "vulkan/stream.hpp"

namespace gantry::vulkan {

std::unique_ptr<backend::Semaphores> semaphores(Services& services);
/// Whether they can be exported and imported.
bool shares_semaphores(const Adapter& adapter);

/// Borrowed until it is taken over.
std::unique_ptr<backend::Semaphore> wrap_semaphore(Services& services, VkSemaphore handle);

}  // namespace gantry::vulkan

#pragma once

#include <memory>

#include "backends/contract/plugin.hpp"
#include "vulkan/adapter.hpp"

namespace gantry::vulkan {

/// Creates a `VkDevice`, unless it is given one to borrow.
std::unique_ptr<backend::Device> open_device(const Adapter& adapter, backend::LogFunction log, backend::Cache& cache,
                                             const DeviceDescription* borrowed);

}  // namespace gantry::vulkan

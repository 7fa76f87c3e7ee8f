#pragma once

#include <memory>

#include "backends/contract/plugin.hpp"
#include "vulkan/adapter.hpp"

namespace gantry::vulkan {

std::unique_ptr<backend::Device> open_device(const Adapter& adapter, backend::LogFunction log, backend::Cache& cache);

}  // namespace gantry::vulkan

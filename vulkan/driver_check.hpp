#pragma once

#include "backends/contract/plugin.hpp"
#include "vulkan/stream.hpp"

namespace gantry::vulkan {

/// Runs the kernels that some software drivers get wrong without an error, and names a driver that does. One that
/// shuffles wrongly loses its subgroup capabilities. Returns whether loops can be trusted.
bool check_driver(Services& services, backend::LogFunction log);

}  // namespace gantry::vulkan

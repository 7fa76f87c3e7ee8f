#pragma once

#include "backends/contract/plugin.hpp"
#include "vulkan/stream.hpp"

namespace gantry::vulkan {

/// Runs the kernels that some software drivers get wrong without an error, and names a driver that does. One that
/// shuffles wrongly loses its subgroup capabilities. One that cuts loops short loses `loops_are_safe`.
void check_driver(Services& services, backend::LogFunction log);

}  // namespace gantry::vulkan

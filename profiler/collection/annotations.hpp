#pragma once

#include <string>
#include <vector>

#include "api/src/device_state.hpp"

namespace gantry::profiler {

/// This thread's, the outermost first.
std::vector<std::string> open_ranges();

/// Has an external profiler collect on a new device, if it has been started.
void collect_if_started(detail::DeviceState& device);

/// What NVTX's variable must be for a trace to see other code's ranges. Empty if it is set, or would be of no use.
std::string missing_nvtx_listener();

}  // namespace gantry::profiler

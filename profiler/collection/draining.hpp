#pragma once

#include <optional>

#include "api/src/device_state.hpp"

// Waits for a device's work. They must be made under no lock of a session's, since that work may in turn wait for a
// thread that opens or ends a device.
namespace gantry::profiler {

/// False if it has faulted or ended, or its context has been reset.
bool is_usable(detail::DeviceState& device) noexcept;

/// For a device that cannot end meanwhile. Gives what kept its work from being done. At exit, the wait has a limit.
std::optional<Error> drain(detail::DeviceState& device) noexcept;

/// For any other. One that is ending has been drained as it left.
std::optional<Error> drain_unless_ending(detail::DeviceState& device) noexcept;

}  // namespace gantry::profiler

#pragma once

#include "api/src/device_state.hpp"

namespace gantry::detail {

/// What becomes of the context itself.
enum class Outlook {
  stays,  ///< Or it may, so the clean-ups that are pending run first.
  goes,
};

/// Waits for the device's streams, frees all that it has, and has its objects refuse further use. It refuses during a
/// capture, and does nothing the second time.
void end_device(DeviceState& device, Outlook outlook);

}  // namespace gantry::detail

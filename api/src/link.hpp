#pragma once

#include <span>
#include <string>
#include <string_view>

#include "api/src/device_state.hpp"

namespace gantry::detail {

/// As `backend::Linker::link`, but adds to the log.
void link(DeviceState& device, std::span<const backend::Code> inputs, backend::Code& linked, std::string& log);

/// Gives each part of a log lines of its own.
void append_log(std::string& log, std::string_view more);

}  // namespace gantry::detail

#pragma once

#include <functional>
#include <string_view>

#include <gantry/error.hpp>
#include <gantry/export.hpp>

namespace gantry {

/// May be called on any thread, on several at once, and from inside a driver. It must not call Gantry.
using LogCallback = std::function<void(LogLevel level, std::string_view message)>;

/// Takes the warnings, and the errors that no call can throw. An empty callback restores the default, which writes to
/// standard error. Returns the previous one, which another thread may still be running.
GANTRY_API LogCallback set_log_callback(LogCallback callback);

}  // namespace gantry

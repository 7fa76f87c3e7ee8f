#pragma once

#include <functional>
#include <memory>

#include "api/src/stream_state.hpp"

namespace gantry::detail {

/// Has the stream call `invoke(closure)`. A capture retains the closure, and first is given to `retain`.
void enqueue_callback(StreamState& stream, std::shared_ptr<void> closure, void (*invoke)(void*),
                      const std::function<void(Retained&)>& retain = {});

/// For the program's own code, whose exception no caller could catch.
void invoke_and_log(const char* what, void (*invoke)(void*), void* closure) noexcept;

}  // namespace gantry::detail

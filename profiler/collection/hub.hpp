#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "profiler/collection/session.hpp"

// The one watcher of the core. It has the process's session, and passes on to that what it sees.
namespace gantry::profiler {

/// Makes this the process's session until `end_session`. Throws if there is one, naming its `owner`. `announce` is
/// called as the first device that it wants is opened.
void begin_session(std::shared_ptr<Session> session, const char* owner, void (*announce)() = nullptr);
void end_session() noexcept;
/// Null if there is none.
std::shared_ptr<Session> current_session();

/// Runs the work in a session, and ends that however the work does.
Profile run_session(const std::shared_ptr<Session>& session, const std::function<void()>& work, Location where);

/// From now on, ranges go to external tools.
void begin_annotating();
bool is_annotating() noexcept;

/// Of every backend. It starts none.
std::vector<detail::DeviceState*> live_devices();

}  // namespace gantry::profiler

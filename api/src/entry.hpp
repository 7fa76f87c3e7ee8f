#pragma once

#include <atomic>
#include <string_view>
#include <utility>

#include <gantry/error.hpp>

#include "api/src/watch.hpp"
#include "backends/contract/status.hpp"
#include "base/text.hpp"

// What every public call shares: the state of the process and the thread, and how errors leave.
namespace gantry::detail {

enum class Phase { running, forked, exiting };

inline std::atomic<Phase> phase{Phase::running};

/// In the initial-exec model, reading this on the launch path is one load rather than a call.
[[gnu::tls_model("initial-exec")]] inline thread_local bool in_host_callback = false;

/// False in a forked child and once exit has begun; destructors then do nothing.
inline bool is_running() noexcept { return phase.load(std::memory_order_relaxed) == Phase::running; }

[[noreturn]] void refuse_during_exit();
[[noreturn]] void refuse_call();

inline void require_callable() {
  if (!is_running() || in_host_callback) [[unlikely]]
    refuse_call();
}

template <class... Parts>
[[noreturn]] [[gnu::cold]] [[gnu::noinline]] void fail(ErrorCode code, const Parts&... message) {
  throw Error({code, text::join(message...)});
}

inline void check(const backend::Status& status) {
  if (!status.ok()) throw Error(std::move(status.failure()));
}

/// The state behind a public object.
template <class Pointer>
auto& require(const Pointer& state, const char* noun) {
  if (!state) [[unlikely]]
    fail(ErrorCode::invalid_argument, "the ", noun, " is empty: default-constructed or moved from");
  return *state;
}

/// Runs the body of a public call, and gives its errors the caller's location. A trace shows it by that name, if any.
template <class Body>
decltype(auto) enter(const char* name, Location where, const Body& body) {
  try {
    require_callable();
    const Watcher::Call call = watch_call(name);
    return body();
  } catch (const Error& error) {
    throw Error(error.details(), where);
  }
}

/// Named after the function that calls this.
template <class Body>
decltype(auto) enter(Location where, const Body& body, const char* name = Location::current().function_name()) {
  return enter(name, where, body);
}

void log(LogLevel level, std::string_view message) noexcept;

}  // namespace gantry::detail

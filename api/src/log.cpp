#include <gantry/log.hpp>

#include <cstdio>
#include <memory>
#include <mutex>

#include "api/src/entry.hpp"

namespace gantry {
namespace {

struct Sink {
  std::mutex mutex;
  std::shared_ptr<const LogCallback> callback;
};

/// Never destroyed: drivers log until the very end.
Sink& sink() {
  static auto* const instance = new Sink;
  return *instance;
}

void print(LogLevel level, std::string_view message) noexcept {
  std::fprintf(stderr, "gantry: %s: %.*s\n", level == LogLevel::error ? "error" : "warning",
               static_cast<int>(message.size()), message.data());
}

}  // namespace

LogCallback set_log_callback(LogCallback callback) {
  auto swapped = callback ? std::make_shared<const LogCallback>(std::move(callback)) : nullptr;
  const std::lock_guard lock(sink().mutex);
  sink().callback.swap(swapped);
  return swapped ? *swapped : LogCallback();
}

void detail::log(LogLevel level, std::string_view message) noexcept {
  try {
    std::unique_lock lock(sink().mutex);
    const auto callback = sink().callback;
    lock.unlock();
    // During exit, what the callback refers to may be gone.
    if (callback && is_running()) {
      (*callback)(level, message);
    } else {
      print(level, message);
    }
  } catch (...) {
    print(level, message);
  }
}

}  // namespace gantry

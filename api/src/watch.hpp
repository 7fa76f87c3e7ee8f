#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include <gantry/detail/handles.hpp>

#include "backends/contract/stream.hpp"

// Where the profiler sees the core, which knows nothing else of it. With none, each place costs one load.
namespace gantry::detail {

/// What a stream is given.
struct Work {
  enum class Kind { kernel, copy, fill, graph };

  Kind kind;
  std::size_t bytes = 0;
  bool from_host = false;
  bool to_host = false;
  std::string_view symbol{};
  const backend::Launch* launch = nullptr;
};

/// Thread-safe, and never destroyed.
class Watcher {
 public:
  /// It ends as it is destroyed.
  using Call = std::unique_ptr<backend::Object>;

  /// The name may be a function's whole declaration.
  virtual Call begin_call(const char* name) noexcept = 0;
  /// The task, as a part of this thread's call for other threads to run.
  virtual std::function<void()> share(const std::function<void()>& task) = 0;
  /// Under the stream's lock, and outside any capture. It must call `enqueue` once.
  virtual backend::Status enqueue(const StreamState& stream, backend::Stream& target, const Work& work,
                                  const std::function<backend::Status()>& enqueue) = 0;
  virtual void opened(DeviceState& device) noexcept = 0;
  /// It is about to end or stop, and may have faulted or been reset.
  virtual void leaving(DeviceState& device) noexcept = 0;
  virtual bool wants_line_info() noexcept = 0;

 protected:
  ~Watcher() = default;
};

inline std::atomic<Watcher*> current_watcher{nullptr};

inline Watcher* watcher() noexcept { return current_watcher.load(std::memory_order_acquire); }

/// A call without a name is left out.
inline Watcher::Call watch_call(const char* name) noexcept {
  if (Watcher* found = watcher(); found != nullptr && name != nullptr) [[unlikely]]
    return found->begin_call(name);
  return nullptr;
}

}  // namespace gantry::detail

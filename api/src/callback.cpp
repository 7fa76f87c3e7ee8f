#include "api/src/callback.hpp"

#include <atomic>
#include <tuple>

namespace gantry::detail {
namespace {

struct Callback {
  std::shared_ptr<void> closure;
  void (*invoke)(void*);
  const DeviceState& device;
  const Callback* skipped_before = nullptr;
};

/// Those that came due during the exit. Their closures may not be destroyed then, and a leak checker finds them here.
constinit std::atomic<const Callback*> last_skipped{nullptr};

/// A graph owns its callbacks. Any other runs once, and is destroyed before the stream goes on.
template <bool once>
void run(void* data) noexcept {
  auto* const callback = static_cast<Callback*>(data);
  if (!is_running() || callback->device.is_exiting) {
    if constexpr (once) callback->skipped_before = last_skipped.exchange(callback);
    return;
  }
  in_host_callback = true;
  {
    const Watcher::Call call = watch_call("host callback");
    invoke_and_log("a host callback", callback->invoke, callback->closure.get());
  }
  if constexpr (once) delete callback;
  in_host_callback = false;
}

}  // namespace

void invoke_and_log(const char* what, void (*invoke)(void*), void* closure) noexcept {
  try {
    invoke(closure);
  } catch (const std::exception& error) {
    log(LogLevel::error, text::join(what, " threw: ", error.what()));
  } catch (...) {
    log(LogLevel::error, text::join(what, " threw something other than a std::exception"));
  }
}

void enqueue_callback(StreamState& stream, std::shared_ptr<void> closure, void (*invoke)(void*),
                      const std::function<void(Retained&)>& retain) {
  // Nothing tells Gantry when another library's graph is done with the closure.
  if (stream.in_foreign_capture())
    stream.require_uncaptured("a host callback, in a capture that Gantry did not begin,");
  auto callback = std::make_unique<Callback>(Callback{std::move(closure), invoke, stream.device()});
  stream.enqueue([&](backend::Stream& target, NodeRecord* node) {
    if (node != nullptr) {
      if (retain) retain(node->retained);
      auto kept = std::make_shared<Callback>(*callback);
      const backend::HostCall call{&run<false>, kept.get()};
      node->retained.add_host_object(stream.device(), std::move(kept));
      return target.call(call);
    }
    backend::Status status = target.call({&run<true>, callback.get()});
    if (status.ok()) std::ignore = callback.release();
    return status;
  });
}

}  // namespace gantry::detail

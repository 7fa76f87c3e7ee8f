// A stream whose handle other code has made, or has been given.

#include <gantry/context.hpp>

#include "api/src/native.hpp"
#include "api/src/stream_state.hpp"

namespace gantry {

using namespace detail;

namespace {

/// A wrapper leaves a marker, which something must drop in a program that only ever borrows and launches.
constexpr unsigned wrappers_between_reclaims = 32;

Stream borrow_default(Device device, backend::DefaultStream which, Location where) {
  return enter("default_stream", where, [&] {
    DeviceState& state = usable(Access::state(device));
    state.require_feature(Feature::native_objects, "a default stream");
    return StreamState::borrow(state, state.driver->native_objects()->handle_of(which));
  });
}

}  // namespace

Stream StreamState::borrow(DeviceState& device, backend::Handle handle) {
  backend::NativeObjects& objects = *device.driver->native_objects();
  StreamIdentity identity{handle};
  if (handle == objects.handle_of(backend::DefaultStream::per_thread)) identity.thread = std::this_thread::get_id();
  device.check(objects.identify_stream(handle, identity.number));
  std::shared_ptr<StreamState> state = device.borrowed_streams.take(identity);
  if (!state) {
    std::unique_ptr<backend::Stream> stream;
    device.check(objects.wrap_stream(handle, stream));
    state = std::make_shared<StreamState>(device, std::move(stream), identity);
  }
  const unsigned earlier = state->attach();
  Stream wrapper = Access::own(state.get());
  device.calm.disturb();
  // Only now is the stream known, and with it any capture of the caller's that reclaiming must not disturb.
  if (earlier % wrappers_between_reclaims == 0) reclaim_if_pending(device);
  return wrapper;
}

Stream StreamState::adopt(DeviceState& device, backend::Handle handle) {
  std::unique_ptr<backend::Stream> stream;
  device.check(device.driver->native_objects()->wrap_stream(handle, stream));
  device.check(stream->take_over());
  Stream owner = enrol(device, std::move(stream));
  Access::state(owner)->expose();
  return owner;
}

unsigned StreamState::attach() {
  const std::lock_guard lock(mutex_);
  borrowed_in_ = native_capture();
  device_.ledger.add(shared_from_this(), timeline_, true);
  retired_ = detached_ = false;
  return wrappers_++;
}

/// The last chance to touch a borrowed handle, and so the one destructor that calls the driver. Where no marker can be
/// set, the stream counts as busy until it is borrowed again, or the whole device has been waited for.
void StreamState::detach() {
  const std::lock_guard lock(mutex_);
  detached_ = true;
  device_.ledger.retire(*timeline_);
  const CaptureInfo capture = native_capture();
  if (capture.status == CaptureStatus::none) {
    mark();
    return;
  }
  if (capture.status != CaptureStatus::active || capture != borrowed_in_) return;
  // This state is that capture's alone, so all that it saw went into the caller's graph.
  timeline_->complete(timeline_->submitted);
}

void StreamState::give_back() noexcept {
  // Once retired, the stream may be taken off the books by another thread.
  const auto self = weak_from_this().lock();
  try {
    if (!in_host_callback && !is_out_of_reach() && device_.driver->is_intact()) detach();
  } catch (const std::exception& error) {
    log(LogLevel::warning,
        text::join("no marker was set on a borrowed stream, so memory is held until Device::synchronize: ",
                   error.what()));
  }
  if (!detached_.exchange(true)) device_.ledger.retire(*timeline_);
  // Without room to keep it, the next wrapper gets a state of its own.
  static_cast<void>(backend::guarded([&] { device_.borrowed_streams.put(*identity_, self); }));
}

backend::Handle StreamState::expose(std::uint32_t part) {
  const std::lock_guard lock(mutex_);
  // Other code can put no work on a stream of Vulkan's.
  if (device_.driver->native_objects() != nullptr) {
    timeline_->external = is_exposed_ = true;
    device_.calm.disturb();
  }
  return stream_->native_handle(part);
}

void StreamState::refuse_other_thread() {
  fail(ErrorCode::invalid_state, "the stream is another thread's per-thread default stream; ask for this thread's");
}

Stream detail::wrap_stream(Device device, const Foreign& stream) {
  return enter(stream.where, [&] {
    objects_for(Access::state(device), stream, nullptr);
    return (stream.owned ? StreamState::adopt : StreamState::borrow)(*Access::state(device), stream.handle);
  });
}

std::uint64_t detail::native_of(const StreamRef& stream, const Asking& asking) {
  return enter(asking.where, [&] {
    StreamState& state = usable(Access::state(stream));
    handle_of(state.device(), nullptr, asking);
    return state.expose(asking.part);
  });
}

Stream default_stream(Device device, Location where) {
  return borrow_default(device, backend::DefaultStream::null, where);
}

Stream legacy_stream(Device device, Location where) {
  return borrow_default(device, backend::DefaultStream::legacy, where);
}

Stream per_thread_stream(Device device, Location where) {
  return borrow_default(device, backend::DefaultStream::per_thread, where);
}

}  // namespace gantry

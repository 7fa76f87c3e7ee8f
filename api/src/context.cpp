// Making and ending contexts.

#include "api/src/context.hpp"

#include <mutex>

#include <gantry/context.hpp>

#include "api/src/backend.hpp"
#include "api/src/native.hpp"
#include "api/src/reclaim.hpp"

namespace gantry {

using namespace detail;

namespace {

void check_options(const ContextOptions& options) {
  if (static_cast<unsigned>(options.scheduling) > static_cast<unsigned>(WaitMode::block))
    fail(ErrorCode::invalid_argument, "there is no such mode of waiting");
}

template <class Interface>
Interface& offered(Interface* interface, const Backend& backend, Feature feature, std::string_view asked) {
  if (interface == nullptr)
    fail(ErrorCode::unsupported, asked, " needs Feature::", name(feature), ", which ", backend.name(), " lacks");
  return *interface;
}

backend::PrimaryContexts& primaries_of(Backend& backend) {
  return offered(backend.driver().primary_contexts(), backend, Feature::context_control, "a primary context");
}

backend::SeparateContexts& separates_of(Backend& backend) {
  return offered(backend.driver().separate_contexts(), backend, Feature::separate_contexts, "a separate context");
}

/// A faulted device runs nothing more, and must be able to end.
void finish_work(DeviceState& device, Outlook outlook) {
  try {
    device.require_healthy();
    wait_outside_capture(device);
    wait_for_guests(device);
    if (outlook == Outlook::stays) give_back_all(device);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::device_fault) throw;
  }
}

void end_context(DeviceState& device) {
  if (device.is_borrowed || device.has_ended()) {
    end_device(device, Outlook::stays);
    return;
  }
  refuse_own_capture(device);
  // The program may have lent it to Gantry again.
  for (DeviceState* other : device.backend.live_devices()) {
    if (other != &device && other->driver->native_handle(0) == device.driver->native_handle(0))
      end_device(*other, Outlook::goes);
  }
  end_device(device, Outlook::goes);
}

void end_primary(std::string_view selector, Outlook outlook) {
  const auto [backend, index] = select_gpu(selector);
  backend::PrimaryContexts& primaries = primaries_of(*backend);
  if (DeviceState* device = backend->find_open(index)) end_device(*device, outlook);
  if (outlook == Outlook::goes) check(primaries.reset(static_cast<std::size_t>(index)));
  // The program may have lent it to Gantry as well.
  for (DeviceState* other : backend->live_devices()) {
    if (!other->driver->is_intact()) end_device(*other, Outlook::goes);
  }
}

}  // namespace

void detail::end_device(DeviceState& device, Outlook outlook) {
  const std::lock_guard lock(device.ending);
  if (device.has_ended() || device.is_stopped()) return;
  const auto close = [&] {
    if (Watcher* found = watcher()) found->leaving(device);
    device.end();
    device.backend.forget(device);
  };
  if (device.driver->is_intact()) {
    finish_work(device, outlook);
    if (!device.captures.unless_capturing(close))
      fail(ErrorCode::capture_failed, device.label, " cannot end while another thread is capturing on it");
  } else {
    close();
  }
  device.drop_streams();
  device.due_cleanups.take();
  write_off(device);
}

void Release::operator()(DeviceState* context) const noexcept {
  if (!is_running() || context->has_ended()) return;
  try {
    require_callable();
    end_context(*context);
  } catch (const std::exception& error) {
    log(LogLevel::warning, text::join(context->label, " stays open until the process ends: ", error.what()));
  }
}

void Context::destroy(Location where) {
  enter(where, [&] { end_context(require(state_, "context")); });
}

Context create_context(std::string_view selector, const ContextOptions& options, Location where) {
  return enter(where, [&] {
    check_options(options);
    const auto [backend, index] = select_gpu(selector);
    backend::SeparateContexts& contexts = separates_of(*backend);
    const DeviceSettings settings = DeviceSettings::from_environment();
    std::unique_ptr<backend::Device> made;
    check(contexts.create_context(static_cast<std::size_t>(index), options, made));
    DeviceState& device = backend->enrol(index, std::move(made), settings, true);
    if (device.driver->context_control() == nullptr) device.wait_mode = options.scheduling;
    return Access::make<Context>(Owner<DeviceState>(&device));
  });
}

Context detail::wrap_context(const Foreign& context) {
  return enter(context.where, [&] {
    Backend& backend = find_backend(context.vendor, "the backend");
    backend::SeparateContexts& contexts = separates_of(backend);
    if (context.handle == 0) fail(ErrorCode::invalid_argument, "the context to wrap is null");
    const DeviceSettings settings = DeviceSettings::from_environment();
    std::size_t index = 0;
    std::unique_ptr<backend::Device> made;
    check(contexts.wrap_context(context.handle, index, made));
    const bool is_known = backend.find_by_handle(made->native_handle(0)) != nullptr;
    DeviceState& device = backend.enrol(static_cast<int>(index), std::move(made), settings, true);
    device.is_borrowed = true;
    auto wrapper = Access::make<Context>(Owner<DeviceState>(&device));
    if (context.owned && is_known)
      fail(ErrorCode::invalid_argument,
           "a context that Gantry has already, such as an open device's primary one, can only be borrowed");
    take_over_if_owned(device, *device.driver, context);
    device.is_borrowed = !context.owned;
    return wrapper;
  });
}

PrimaryContextState primary_context_state(std::string_view selector, Location where) {
  return enter(where, [&] {
    const auto [backend, index] = select_gpu(selector);
    PrimaryContextState state;
    check(primaries_of(*backend).read_state(static_cast<std::size_t>(index), state));
    const DeviceState* device = backend->find_open(index);
    state.active = state.active || (device != nullptr && device->driver->is_intact());
    return state;
  });
}

void set_primary_context_options(std::string_view selector, const ContextOptions& options, Location where) {
  enter(where, [&] {
    check_options(options);
    const auto [backend, index] = select_gpu(selector);
    check(primaries_of(*backend).set_options(static_cast<std::size_t>(index), options));
  });
}

void release_primary_context(std::string_view selector, Location where) {
  enter(where, [&] { end_primary(selector, Outlook::stays); });
}

void reset_primary_context(std::string_view selector, Location where) {
  enter(where, [&] { end_primary(selector, Outlook::goes); });
}

Device current_device(std::string_view backend, Location where) {
  return enter(where, [&] {
    Backend& found = find_backend(backend, "the backend");
    backend::CurrentContext current;
    check(primaries_of(found).find_current(current));
    if (current.is_primary) return Device(&found.open(static_cast<int>(current.index)));
    DeviceState* const device = current.handle != 0 ? found.find_by_handle(current.handle) : nullptr;
    if (device == nullptr && current.handle != 0)
      fail(ErrorCode::invalid_state, "the current context is neither a primary one nor Gantry's; use borrow_context");
    return Device(device);
  });
}

std::uint64_t detail::native_current_context(const Asking& asking) {
  return enter(asking.where, [&] {
    backend::CurrentContext current;
    check(primaries_of(find_backend(asking.vendor, "the backend")).find_current(current));
    return current.handle;
  });
}

}  // namespace gantry

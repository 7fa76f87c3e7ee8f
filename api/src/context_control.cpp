// A context's settings, and making it current.

#include <gantry/context.hpp>

#include "api/src/native.hpp"

namespace gantry {

using namespace detail;

namespace {

/// Calls the operation with those arguments.
template <class Operation, class... Arguments>
void control(Device device, Location where, Operation operation, Arguments&&... arguments) {
  enter("control context", where, [&] {
    DeviceState& state = usable(Access::state(device));
    state.require_feature(Feature::context_control, "controlling a context");
    state.check((state.driver->context_control()->*operation)(std::forward<Arguments>(arguments)...));
  });
}

}  // namespace

ContextOptions context_options(Device device, Location where) {
  ContextOptions options;
  control(device, where, &backend::ContextControl::read_options, options);
  return options;
}

std::size_t limit(Device device, Limit which, Location where) {
  std::size_t value = 0;
  control(device, where, &backend::ContextControl::read_limit, which, value);
  return value;
}

void set_limit(Device device, Limit which, std::size_t value, Location where) {
  control(device, where, &backend::ContextControl::write_limit, which, value);
}

CachePreference cache_preference(Device device, Location where) {
  CachePreference preference = CachePreference::none;
  control(device, where, &backend::ContextControl::read_cache, preference);
  return preference;
}

void set_cache_preference(Device device, CachePreference preference, Location where) {
  control(device, where, &backend::ContextControl::write_cache, preference);
}

void activate(Device device, Location where) { control(device, where, &backend::ContextControl::activate); }

ContextScope::ContextScope(Device device, Location where) : device_(device) {
  control(device, where, &backend::ContextControl::push, previous_);
}

ContextScope::~ContextScope() {
  if (is_running()) Access::state(device_)->driver->context_control()->pop(previous_);
}

std::uint64_t detail::native_of(const Device& device, const Asking& asking) {
  return enter(asking.where, [&] {
    DeviceState& state = require(Access::state(device), "device");
    return handle_of(state, state.driver.get(), asking);
  });
}

}  // namespace gantry

// HIP's contexts, which are its devices.

#include "hip/vendor.hpp"

namespace gantry::hip {

Vendor::Context Vendor::open(int device) {
  // A scope hides a device that cannot be made current.
  const Scope scope(device);
  check(api.context_activate(device), "starting the device");
  return device;
}

void Vendor::close(int device, Context /*context*/, driver::Tenure /*tenure*/) noexcept {
  const driver::Housekeeping<Vendor> scope(device);
  NativeStream::destroy_retired();
}

// Its own query of the state is a stub.
Vendor::Result Vendor::read_primary(int device, unsigned& flags, bool& active) noexcept {
  const Scope scope(device);
  active = false;
  return api.context_flags(&flags);
}

Vendor::Result Vendor::write_primary(int device, unsigned flags) noexcept {
  const Scope scope(device);
  return api.set_device_flags(flags);
}

Vendor::Result Vendor::reset_primary(int device) noexcept {
  const Scope scope(device);
  return api.device_reset();
}

std::optional<Vendor::Context> Vendor::current() {
  int device = 0;
  check(api.current_device(&device), "asking for the current device");
  return device;
}

Vendor::Result Vendor::push(Context context, std::uint64_t& previous) noexcept {
  int device = 0;
  const Result result = api.current_device(&device);
  previous = static_cast<std::uint64_t>(device);
  return result == success ? api.context_activate(context) : result;
}

void Vendor::pop(std::uint64_t previous) noexcept {
  static_cast<void>(api.context_activate(static_cast<int>(previous)));
}

}  // namespace gantry::hip

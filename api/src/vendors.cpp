// What <gantry/cuda.hpp> and <gantry/hip.hpp> declare.

#include <gantry/cuda.hpp>
#include <gantry/hip.hpp>

#include "api/src/backend.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/side.hpp"
#include "api/src/stream_state.hpp"

namespace gantry {

using namespace detail;

namespace {

/// One vendor's driver would take the other's handles and numbers for its own.
void require_of(const DeviceState& device, std::string_view vendor, Feature feature, std::string_view use) {
  device.require_feature(feature, use);
  if (device.backend.is_standard() && device.backend.name() != vendor) {
    fail(ErrorCode::unsupported, use, " needs a device of the ", vendor, " backend, but the ", name(feature), " of ",
         device.label, " are in <gantry/", device.backend.name(), ".hpp>");
  }
}

Stream borrow(Device device, void* handle, std::string_view vendor, std::string_view use, Location where) {
  return enter(where, [&] {
    DeviceState& state = usable(Access::state(device));
    require_of(state, vendor, Feature::native_streams, use);
    // Only now is the stream known, and with it any capture of the caller's that reclaiming must not disturb.
    Stream stream = StreamState::borrow(state, handle);
    reclaim_if_pending(state);
    return stream;
  });
}

void* lend(StreamRef stream, std::string_view vendor, std::string_view use, Location where) {
  return enter(where, [&] {
    StreamState& state = usable(Access::state(stream));
    require_of(state.device(), vendor, Feature::native_streams, use);
    return state.expose_handle();
  });
}

int read_device_attribute(Device device, std::string_view vendor, int which, Location where) {
  return enter(where, [&] {
    DeviceState& state = usable(Access::state(device));
    require_of(state, vendor, Feature::native_attributes, "a device's attribute");
    int value = 0;
    state.check(state.driver->native_attributes()->of_device(which, value));
    return value;
  });
}

}  // namespace

AttributeBytes detail::read_pointer_attribute(Device device, std::string_view vendor, const void* pointer, int which,
                                              Location where) {
  return enter(where, [&] {
    DeviceState& state = usable(Access::state(device));
    require_of(state, vendor, Feature::native_attributes, "a pointer's attribute");
    alignas(std::max_align_t) AttributeBytes value{};
    state.check(state.driver->native_attributes()->of_pointer(address_of(pointer), which, value));
    return value;
  });
}

int cuda::device_attribute(Device device, int which, Location where) {
  return read_device_attribute(device, "cuda", which, where);
}

int hip::device_attribute(Device device, int which, Location where) {
  return read_device_attribute(device, "hip", which, where);
}

Stream cuda::borrow_stream(Device device, CUstream_st* handle, Location where) {
  return borrow(device, handle, "cuda", "borrowing a CUDA stream", where);
}

CUstream_st* cuda::native_handle(StreamRef stream, Location where) {
  return static_cast<CUstream_st*>(lend(stream, "cuda", "a stream's CUDA handle", where));
}

Stream hip::borrow_stream(Device device, ihipStream_t* handle, Location where) {
  return borrow(device, handle, "hip", "borrowing a HIP stream", where);
}

ihipStream_t* hip::native_handle(StreamRef stream, Location where) {
  return static_cast<ihipStream_t*>(lend(stream, "hip", "a stream's HIP handle", where));
}

}  // namespace gantry

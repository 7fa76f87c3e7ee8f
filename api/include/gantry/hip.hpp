#pragma once

#include <gantry/detail/attributes.hpp>
#include <gantry/device.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>
#include <gantry/stream.hpp>

// `hipStream_t` points to this, so no HIP header is needed here.
struct ihipStream_t;  // NOLINT(readability-identifier-naming)

/// What only the HIP backend offers. On another backend's objects, these throw `ErrorCode::unsupported`.
namespace gantry::hip {

/// Wraps a stream of the device, or its null stream. Gantry never destroys it, and does not touch it once the wrapper
/// is gone; the handle must stay valid until then. Buffers stay protected from all work that the stream had by that
/// time, whoever enqueued it.
GANTRY_API Stream borrow_stream(Device device, ihipStream_t* handle, Location where = Location::current());

/// Valid while the stream's owner lives. From now on, buffers are protected from other code's work on it too.
GANTRY_API ihipStream_t* native_handle(StreamRef stream, Location where = Location::current());

/// By its `hipDeviceAttribute_t`.
GANTRY_API int device_attribute(Device device, int which, Location where = Location::current());

/// By its `hipPointer_attribute`, as the type that the driver gives it. What concerns an allocation is of the driver's,
/// which holds several buffers unless they are not pooled.
template <class T>
T pointer_attribute(Device device, const void* pointer, int which, Location where = Location::current()) {
  return detail::attribute_as<T>(detail::read_pointer_attribute(device, "hip", pointer, which, where));
}

}  // namespace gantry::hip

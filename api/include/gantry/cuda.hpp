#pragma once

#include <gantry/detail/attributes.hpp>
#include <gantry/device.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>
#include <gantry/stream.hpp>

// `CUstream` and `cudaStream_t` both point to this, so no CUDA header is needed here.
struct CUstream_st;  // NOLINT(readability-identifier-naming)

/// What only the CUDA backend offers. On another backend's objects, these throw `ErrorCode::unsupported`.
namespace gantry::cuda {

/// Wraps a stream of the device's primary context, or the legacy default stream (null). Gantry never destroys it,
/// and does not touch it once the wrapper is gone; the handle must stay valid until then. Buffers stay protected from
/// all work that the stream had by that time, whoever enqueued it.
GANTRY_API Stream borrow_stream(Device device, CUstream_st* handle, Location where = Location::current());

/// Valid while the stream's owner lives. From now on, buffers are protected from other code's work on it too.
GANTRY_API CUstream_st* native_handle(StreamRef stream, Location where = Location::current());

/// By its `CUdevice_attribute`.
GANTRY_API int device_attribute(Device device, int which, Location where = Location::current());

/// By its `CUpointer_attribute`, as the type that the driver gives it. What concerns an allocation is of the driver's,
/// which holds several buffers unless they are not pooled.
template <class T>
T pointer_attribute(Device device, const void* pointer, int which, Location where = Location::current()) {
  return detail::attribute_as<T>(detail::read_pointer_attribute(device, "cuda", pointer, which, where));
}

}  // namespace gantry::cuda

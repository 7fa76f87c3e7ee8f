#include <gantry/cuda.hpp>

#include "api/src/reclaim.hpp"
#include "api/src/stream_state.hpp"

namespace gantry::cuda {

using namespace detail;

Stream borrow_stream(Device device, CUstream_st* handle, Location where) {
  return enter(where, [&] {
    DeviceState& state = usable(Access::state(device));
    state.require_feature(Feature::native_streams, "borrowing a CUDA stream");
    // Only now is the stream known, and with it any capture of the caller's that reclaiming must not disturb.
    Stream stream = StreamState::borrow(state, handle);
    reclaim_if_pending(state);
    return stream;
  });
}

CUstream_st* native_handle(StreamRef stream, Location where) {
  return enter(where, [&] {
    StreamState& state = usable(Access::state(stream));
    state.device().require_feature(Feature::native_streams, "a stream's CUDA handle");
    return static_cast<CUstream_st*>(state.expose_handle());
  });
}

}  // namespace gantry::cuda

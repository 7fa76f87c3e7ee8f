#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <gantry/context.hpp>
#include <gantry/detail/native.hpp>
#include <gantry/external.hpp>
#include <gantry/gantry.hpp>

// NOLINTBEGIN(readability-identifier-naming): CUDA's handles point to these, so no header of its own is needed.
struct CUarray_st;
struct CUctx_st;
struct CUevent_st;
struct CUextSemaphore_st;
struct CUfunc_st;
struct CUgraphExec_st;
struct CUgraphNode_st;
struct CUgraph_st;
struct CUmemPoolHandle_st;
struct CUmod_st;
struct CUstream_st;
// NOLINTEND(readability-identifier-naming)

/// Gantry beside other code that uses CUDA. On another backend's objects, these throw `ErrorCode::unsupported`.
///
/// `borrow_*` wraps a handle that Gantry never destroys, and does not touch once the wrapper is gone. `adopt_*` takes
/// it over, unless the call throws. `native_handle` is valid while its object lives. A buffer's is `data()`, and a
/// texture's or surface's `handle()`.
namespace gantry::cuda {

/// For a `CUresult`, with the driver's explanation if this thread's latest failure had that code and one.
inline Error make_error(int result, Location where = Location::current()) {
  return detail::native_error("cuda", result, false, where);
}
/// For a `cudaError_t`.
inline Error make_runtime_error(int result, Location where = Location::current()) {
  return detail::native_error("cuda", result, true, where);
}

/// This thread's; null if it has none.
inline CUctx_st* current_context(Location where = Location::current()) {
  return std::bit_cast<CUctx_st*>(detail::native_current_context({"cuda", where}));
}

/// As the wrapper goes, so do Gantry's objects in the context.
inline Context borrow_context(CUctx_st* handle, Location where = Location::current()) {
  return detail::wrap_context({"cuda", handle, false, where});
}
/// Refuses a primary context, a green one, and one that Gantry has already.
inline Context adopt_context(CUctx_st* handle, Location where = Location::current()) {
  return detail::wrap_context({"cuda", handle, true, where});
}

/// Null is the legacy default stream. Buffers stay protected from all work that the stream had by the time the wrapper
/// is gone, whoever enqueued it. It is cheap enough for every call.
inline Stream borrow_stream(Device device, CUstream_st* handle, Location where = Location::current()) {
  return detail::wrap_stream(device, {"cuda", handle, false, where});
}
/// Refuses a default stream, and one that is capturing.
inline Stream adopt_stream(Device device, CUstream_st* handle, Location where = Location::current()) {
  return detail::wrap_stream(device, {"cuda", handle, true, where});
}

inline Event borrow_event(Device device, CUevent_st* handle, Location where = Location::current()) {
  return detail::wrap_event(device, {"cuda", handle, false, where});
}
inline Event adopt_event(Device device, CUevent_st* handle, Location where = Location::current()) {
  return detail::wrap_event(device, {"cuda", handle, true, where});
}

/// Its kernels count as the wrapper too. Looking one up raises its limits of shared memory and of clusters.
inline Module borrow_module(Device device, CUmod_st* handle, Location where = Location::current()) {
  return detail::wrap_module(device, {"cuda", handle, false, where});
}
/// Refuses a module of the runtime or of a `CUlibrary`, which is known by its kernels, and so one that has none.
inline Module adopt_module(Device device, CUmod_st* handle, Location where = Location::current()) {
  return detail::wrap_module(device, {"cuda", handle, true, where});
}

inline DriverPool borrow_pool(Device device, CUmemPoolHandle_st* handle, Location where = Location::current()) {
  return detail::wrap_pool(device, {"cuda", handle, false, where});
}
/// Refuses the default pool.
inline DriverPool adopt_pool(Device device, CUmemPoolHandle_st* handle, Location where = Location::current()) {
  return detail::wrap_pool(device, {"cuda", handle, true, where});
}

/// It cannot be captured into, and its executables' nodes can be updated only while the wrapper lives.
inline Graph borrow_graph(Device device, CUgraph_st* handle, Location where = Location::current()) {
  return detail::wrap_graph(device, {"cuda", handle, false, where});
}
inline Graph adopt_graph(Device device, CUgraph_st* handle, Location where = Location::current()) {
  return detail::wrap_graph(device, {"cuda", handle, true, where});
}

/// Device, pinned or managed memory that no buffer has yet. Graphs retain the result, and destroying the last owner
/// waits for the device's streams, so the memory may then be freed. A `View` is for memory that needs neither.
template <class T>
Buffer<T> borrow_memory(Device device, T* pointer, std::size_t count, Location where = Location::current()) {
  return {detail::wrap_memory(device, {"cuda", pointer, false, where}, count, sizeof(T)), count};
}
/// A whole allocation, which `cuMemFree` or `cuMemFreeHost` takes.
template <class T>
Buffer<T> adopt_memory(Device device, T* pointer, std::size_t count, Location where = Location::current()) {
  return {detail::wrap_memory(device, {"cuda", pointer, true, where}, count, sizeof(T)), count};
}

inline CUctx_st* native_handle(Device device, Location where = Location::current()) {
  return detail::native<CUctx_st*>(device, {"cuda", where});
}
/// From now on, buffers are protected from other code's work on it too.
inline CUstream_st* native_handle(StreamRef stream, Location where = Location::current()) {
  return detail::native<CUstream_st*>(stream, {"cuda", where});
}
inline CUevent_st* native_handle(const Event& event, Location where = Location::current()) {
  return detail::native<CUevent_st*>(event, {"cuda", where});
}
inline CUmod_st* native_handle(const Module& module, Location where = Location::current()) {
  return detail::native<CUmod_st*>(module, {"cuda", where});
}
inline CUfunc_st* native_handle(const detail::KernelBase& kernel, Location where = Location::current()) {
  return detail::native<CUfunc_st*>(kernel, {"cuda", where});
}
inline CUmemPoolHandle_st* native_handle(const DriverPool& pool, Location where = Location::current()) {
  return detail::native<CUmemPoolHandle_st*>(pool, {"cuda", where});
}
/// Keep the graph for as long as an executable that you make from this, since it has the buffers.
inline CUgraph_st* native_handle(const Graph& graph, Location where = Location::current()) {
  return detail::native<CUgraph_st*>(graph, {"cuda", where});
}
inline CUgraphNode_st* native_handle(const Graph& graph, const GraphNode& node, Location where = Location::current()) {
  return std::bit_cast<CUgraphNode_st*>(detail::native_of(graph, node, {"cuda", where}));
}
inline CUgraphExec_st* native_handle(const GraphExec& graph, Location where = Location::current()) {
  return detail::native<CUgraphExec_st*>(graph, {"cuda", where});
}
inline CUarray_st* native_handle(const TextureArray& array, std::uint32_t level = 0,
                                 Location where = Location::current()) {
  return detail::native<CUarray_st*>(array, {"cuda", where, level});
}
inline unsigned long long native_handle(const PhysicalMemory& memory, Location where = Location::current()) {
  return detail::native<unsigned long long>(memory, {"cuda", where});
}
inline unsigned long long native_handle(const AddressRange& range, Location where = Location::current()) {
  return detail::native<unsigned long long>(range, {"cuda", where});
}
inline CUextSemaphore_st* native_handle(const Semaphore& semaphore, Location where = Location::current()) {
  return detail::native<CUextSemaphore_st*>(semaphore, {"cuda", where});
}

/// By its `CUdevice_attribute`.
inline int device_attribute(Device device, int which, Location where = Location::current()) {
  return detail::read_device_attribute(device, "cuda", which, where);
}

/// By its `CUpointer_attribute`, as the type that the driver gives it. What concerns an allocation is of the driver's,
/// which holds several buffers unless they are not pooled.
template <class T>
T pointer_attribute(Device device, const void* pointer, int which, Location where = Location::current()) {
  return detail::attribute_as<T>(detail::read_pointer_attribute(device, "cuda", pointer, which, where));
}

}  // namespace gantry::cuda

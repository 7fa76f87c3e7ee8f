#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <gantry/context.hpp>
#include <gantry/detail/native.hpp>
#include <gantry/gantry.hpp>

// NOLINTBEGIN(readability-identifier-naming): HIP's handles point to these, so no header of its own is needed.
struct hipArray;
struct hipGraphExec;
struct hipGraphNode;
struct ihipEvent_t;
struct ihipGraph;
struct ihipMemGenericAllocationHandle;
struct ihipMemPoolHandle_t;
struct ihipModuleSymbol_t;
struct ihipModule_t;
struct ihipStream_t;
// NOLINTEND(readability-identifier-naming)

/// Gantry beside other code that uses HIP. On another backend's objects, these throw `ErrorCode::unsupported`.
///
/// `borrow_*` wraps a handle that Gantry never destroys, and does not touch once the wrapper is gone. `adopt_*` takes
/// it over, unless the call throws. `native_handle` is valid while its object lives. A buffer's is `data()`, and a
/// texture's or surface's `handle()`.
namespace gantry::hip {

/// For a `hipError_t`.
inline Error make_error(int result, Location where = Location::current()) {
  return detail::native_error("hip", result, false, where);
}

/// Null is the legacy default stream. Buffers stay protected from all work that the stream had by the time the wrapper
/// is gone, whoever enqueued it. It is cheap enough for every call.
inline Stream borrow_stream(Device device, ihipStream_t* handle, Location where = Location::current()) {
  return detail::wrap_stream(device, {"hip", handle, false, where});
}
/// Refuses a default stream, and one that is capturing.
inline Stream adopt_stream(Device device, ihipStream_t* handle, Location where = Location::current()) {
  return detail::wrap_stream(device, {"hip", handle, true, where});
}

inline Event borrow_event(Device device, ihipEvent_t* handle, Location where = Location::current()) {
  return detail::wrap_event(device, {"hip", handle, false, where});
}
inline Event adopt_event(Device device, ihipEvent_t* handle, Location where = Location::current()) {
  return detail::wrap_event(device, {"hip", handle, true, where});
}

/// Its kernels count as the wrapper too. HIP cannot list them, so they are found by symbol, with a warning that their
/// signatures are not checked.
inline Module borrow_module(Device device, ihipModule_t* handle, Location where = Location::current()) {
  return detail::wrap_module(device, {"hip", handle, false, where});
}
inline Module adopt_module(Device device, ihipModule_t* handle, Location where = Location::current()) {
  return detail::wrap_module(device, {"hip", handle, true, where});
}

inline DriverPool borrow_pool(Device device, ihipMemPoolHandle_t* handle, Location where = Location::current()) {
  return detail::wrap_pool(device, {"hip", handle, false, where});
}
/// Refuses the default pool.
inline DriverPool adopt_pool(Device device, ihipMemPoolHandle_t* handle, Location where = Location::current()) {
  return detail::wrap_pool(device, {"hip", handle, true, where});
}

/// It cannot be captured into, and its executables' nodes can be updated only while the wrapper lives.
inline Graph borrow_graph(Device device, ihipGraph* handle, Location where = Location::current()) {
  return detail::wrap_graph(device, {"hip", handle, false, where});
}
inline Graph adopt_graph(Device device, ihipGraph* handle, Location where = Location::current()) {
  return detail::wrap_graph(device, {"hip", handle, true, where});
}

/// Device, pinned or managed memory that no buffer has yet. Graphs retain the result, and destroying the last owner
/// waits for the device's streams, so the memory may then be freed. A `View` is for memory that needs neither.
template <class T>
Buffer<T> borrow_memory(Device device, T* pointer, std::size_t count, Location where = Location::current()) {
  return {detail::wrap_memory(device, {"hip", pointer, false, where}, count, sizeof(T)), count};
}
/// A whole allocation, which `hipFree` or `hipHostFree` takes.
template <class T>
Buffer<T> adopt_memory(Device device, T* pointer, std::size_t count, Location where = Location::current()) {
  return {detail::wrap_memory(device, {"hip", pointer, true, where}, count, sizeof(T)), count};
}

// A device's is its `index()`.

/// From now on, buffers are protected from other code's work on it too.
inline ihipStream_t* native_handle(StreamRef stream, Location where = Location::current()) {
  return detail::native<ihipStream_t*>(stream, {"hip", where});
}
inline ihipEvent_t* native_handle(const Event& event, Location where = Location::current()) {
  return detail::native<ihipEvent_t*>(event, {"hip", where});
}
inline ihipModule_t* native_handle(const Module& module, Location where = Location::current()) {
  return detail::native<ihipModule_t*>(module, {"hip", where});
}
inline ihipModuleSymbol_t* native_handle(const detail::KernelBase& kernel, Location where = Location::current()) {
  return detail::native<ihipModuleSymbol_t*>(kernel, {"hip", where});
}
inline ihipMemPoolHandle_t* native_handle(const DriverPool& pool, Location where = Location::current()) {
  return detail::native<ihipMemPoolHandle_t*>(pool, {"hip", where});
}
/// Keep the graph for as long as an executable that you make from this, since it has the buffers.
inline ihipGraph* native_handle(const Graph& graph, Location where = Location::current()) {
  return detail::native<ihipGraph*>(graph, {"hip", where});
}
inline hipGraphNode* native_handle(const Graph& graph, const GraphNode& node, Location where = Location::current()) {
  return std::bit_cast<hipGraphNode*>(detail::native_of(graph, node, {"hip", where}));
}
inline hipGraphExec* native_handle(const GraphExec& graph, Location where = Location::current()) {
  return detail::native<hipGraphExec*>(graph, {"hip", where});
}
inline hipArray* native_handle(const TextureArray& array, std::uint32_t level = 0,
                               Location where = Location::current()) {
  return detail::native<hipArray*>(array, {"hip", where, level});
}
inline ihipMemGenericAllocationHandle* native_handle(const PhysicalMemory& memory,
                                                     Location where = Location::current()) {
  return detail::native<ihipMemGenericAllocationHandle*>(memory, {"hip", where});
}
inline void* native_handle(const AddressRange& range, Location where = Location::current()) {
  return detail::native<void*>(range, {"hip", where});
}

/// By its `hipDeviceAttribute_t`.
inline int device_attribute(Device device, int which, Location where = Location::current()) {
  return detail::read_device_attribute(device, "hip", which, where);
}

/// By its `hipPointer_attribute`, as the type that the driver gives it. What concerns an allocation is of the driver's,
/// which holds several buffers unless they are not pooled.
template <class T>
T pointer_attribute(Device device, const void* pointer, int which, Location where = Location::current()) {
  return detail::attribute_as<T>(detail::read_pointer_attribute(device, "hip", pointer, which, where));
}

}  // namespace gantry::hip

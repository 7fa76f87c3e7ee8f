#pragma once

#include <cstddef>

#include <gantry/buffer.hpp>
#include <gantry/detail/memory.hpp>
#include <gantry/device.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>
#include <gantry/memory_file.hpp>
#include <gantry/semaphore.hpp>

// Vulkan's memory and semaphores under another API or context on the same GPU, with no copy. What is imported lives on
// by itself. Only semaphores, or a wait on the host, order the two sides.
namespace gantry {

namespace detail {

GANTRY_API MemoryFile export_memory(const Range& memory, Location where);
GANTRY_API Allocation import_memory(Device device, const MemoryFile& file, std::size_t count, std::size_t size,
                                    Location where);
GANTRY_API Allocation import_memory(Device device, const Range& memory, std::size_t size, Location where);

}  // namespace detail

/// The buffer is of a Vulkan device, and `shareable`. Needs `Feature::external_memory`, as do the next two.
template <class T>
Buffer<T> import_memory(Device device, Buffer<T>& buffer, Location where = Location::current()) {
  return {detail::import_memory(device, detail::range_of(buffer), sizeof(T), where), buffer.size()};
}

/// From the start of the allocation. The descriptor stays the caller's. Vulkan takes only what Gantry has exported.
template <class T>
Buffer<T> import_memory(Device device, const MemoryFile& file, std::size_t count,
                        Location where = Location::current()) {
  return {detail::import_memory(device, file, count, sizeof(T), where), count};
}

/// The descriptor is the caller's to close.
template <class T>
MemoryFile export_memory(Buffer<T>& buffer, Location where = Location::current()) {
  return detail::export_memory(detail::range_of(buffer), where);
}

/// The semaphore is `shareable`. Needs `Feature::external_semaphores`, as do the next two.
GANTRY_API Semaphore import_semaphore(Device device, const Semaphore& semaphore, Location where = Location::current());
/// An opaque descriptor of a timeline semaphore, which stays the caller's.
GANTRY_API Semaphore import_semaphore(Device device, int descriptor, Location where = Location::current());
/// The descriptor is the caller's to close.
GANTRY_API int export_semaphore(const Semaphore& semaphore, Location where = Location::current());

}  // namespace gantry

#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include <gantry/context.hpp>
#include <gantry/device.hpp>
#include <gantry/driver_pool.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>
#include <gantry/semaphore.hpp>
#include <gantry/stream.hpp>
#include <gantry/virtual_memory.hpp>

// What the vendors' headers forward to.
namespace gantry::detail {

/// A handle of a vendor's, and where the program gave it.
struct Foreign {
  template <class Handle>
  Foreign(std::string_view of, Handle* given, bool is_owned, Location at) noexcept
      : vendor(of), handle(std::bit_cast<std::uint64_t>(given)), owned(is_owned), where(at) {}

  std::string_view vendor;
  std::uint64_t handle;
  bool owned;
  Location where;
};

/// On Vulkan, the handle points to a `DeviceDescription`.
GANTRY_API Context wrap_context(const Foreign& context);
GANTRY_API Stream wrap_stream(Device device, const Foreign& stream);
GANTRY_API Event wrap_event(Device device, const Foreign& event);
GANTRY_API Module wrap_module(Device device, const Foreign& module);
GANTRY_API DriverPool wrap_pool(Device device, const Foreign& pool);
GANTRY_API Graph wrap_graph(Device device, const Foreign& graph);
GANTRY_API Allocation wrap_memory(Device device, const Foreign& pointer, std::size_t count, std::size_t size);
GANTRY_API Allocation wrap_buffer(Device device, const Foreign& buffer, const void* create_info, const void* memory,
                                  std::size_t size, std::size_t& count);
GANTRY_API Semaphore wrap_semaphore(Device device, const Foreign& semaphore);

/// Which of an object's handles is asked for, and by whose header.
struct Asking {
  std::string_view vendor;
  Location where;
  std::uint32_t part = 0;
};

GANTRY_API std::uint64_t native_of(const Device& device, const Asking& asking);
GANTRY_API std::uint64_t native_of(const StreamRef& stream, const Asking& asking);
GANTRY_API std::uint64_t native_of(const Event& event, const Asking& asking);
GANTRY_API std::uint64_t native_of(const Module& module, const Asking& asking);
GANTRY_API std::uint64_t native_of(const KernelBase& kernel, const Asking& asking);
GANTRY_API std::uint64_t native_of(const DriverPool& pool, const Asking& asking);
GANTRY_API std::uint64_t native_of(const Graph& graph, const Asking& asking);
GANTRY_API std::uint64_t native_of(const Graph& graph, const GraphNode& node, const Asking& asking);
GANTRY_API std::uint64_t native_of(const GraphExec& graph, const Asking& asking);
GANTRY_API std::uint64_t native_of(const TextureArray& array, const Asking& asking);
GANTRY_API std::uint64_t native_of(const PhysicalMemory& memory, const Asking& asking);
GANTRY_API std::uint64_t native_of(const AddressRange& range, const Asking& asking);
GANTRY_API std::uint64_t native_of(const Semaphore& semaphore, const Asking& asking);
GANTRY_API std::uint64_t native_buffer(const Range& memory, std::size_t size, std::uint64_t& offset, Location where);
GANTRY_API std::uint64_t native_current_context(const Asking& asking);

template <class Handle, class Object>
Handle native(const Object& object, const Asking& asking) {
  return std::bit_cast<Handle>(native_of(object, asking));
}

/// An `Error` for a code of the driver's, or of the runtime library's.
GANTRY_API Error native_error(std::string_view vendor, int code, bool of_runtime, Location where);

/// What the driver wrote, and then zeros.
using AttributeBytes = std::array<std::byte, 64>;

GANTRY_API int read_device_attribute(Device device, std::string_view vendor, int which, Location where);
GANTRY_API AttributeBytes read_pointer_attribute(Device device, std::string_view vendor, const void* pointer, int which,
                                                 Location where);

template <class T>
T attribute_as(const AttributeBytes& bytes) noexcept {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof bytes, "no attribute has this type");
  T value{};
  std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof(T));
  return value;
}

}  // namespace gantry::detail

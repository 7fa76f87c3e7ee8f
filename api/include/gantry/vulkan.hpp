#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include <gantry/context.hpp>
#include <gantry/detail/native.hpp>
#include <gantry/external.hpp>
#include <gantry/gantry.hpp>
#include <gantry/vulkan_device.hpp>

// NOLINTBEGIN(readability-identifier-naming): Vulkan's handles point to these, so no header of its own is needed.
struct VkBuffer_T;
struct VkBufferCreateInfo;
struct VkDeviceMemory_T;
struct VkImage_T;
struct VkInstance_T;
struct VkQueue_T;
struct VkSemaphore_T;
// NOLINTEND(readability-identifier-naming)

/// Gantry beside other code that uses Vulkan. On another backend's objects, these throw `ErrorCode::unsupported`.
///
/// `borrow_*` wraps a handle that Gantry never destroys. `adopt_*` takes it over, unless the call throws.
/// `native_handle` is valid while its object lives. Gantry does not see the program's own submissions: order them with
/// a `Semaphore`, and keep what they use alive.
namespace gantry::vulkan {

/// For a `VkResult`.
inline Error make_error(int result, Location where = Location::current()) {
  return detail::native_error("vulkan", result, false, where);
}

/// As the wrapper goes, so do Gantry's objects on the device, which may then be destroyed.
inline Context borrow_device(const DeviceDescription& description, Location where = Location::current()) {
  return detail::wrap_context({"vulkan", &description, false, where});
}
/// Its instance must outlive the result.
inline Context adopt_device(const DeviceDescription& description, Location where = Location::current()) {
  return detail::wrap_context({"vulkan", &description, true, where});
}

/// A bound buffer that was created from `info`, for device addresses, storage and transfers, and that Gantry's queue
/// family may use. Graphs retain the result, and destroying the last owner waits for the device's streams.
template <class T>
Buffer<T> borrow_buffer(Device device, VkBuffer_T* buffer, const VkBufferCreateInfo& info,
                        Location where = Location::current()) {
  std::size_t count = 0;
  auto allocation = detail::wrap_buffer(device, {"vulkan", buffer, false, where}, &info, nullptr, sizeof(T), count);
  return {std::move(allocation), count};
}
/// The memory is freed with it, unless that is null.
template <class T>
Buffer<T> adopt_buffer(Device device, VkBuffer_T* buffer, const VkBufferCreateInfo& info, VkDeviceMemory_T* memory,
                       Location where = Location::current()) {
  std::size_t count = 0;
  auto allocation = detail::wrap_buffer(device, {"vulkan", buffer, true, where}, &info, memory, sizeof(T), count);
  return {std::move(allocation), count};
}

/// A timeline semaphore. As ever in Vulkan, it must outlive the signals and waits that are pending.
inline Semaphore borrow_semaphore(Device device, VkSemaphore_T* handle, Location where = Location::current()) {
  return detail::wrap_semaphore(device, {"vulkan", handle, false, where});
}
inline Semaphore adopt_semaphore(Device device, VkSemaphore_T* handle, Location where = Location::current()) {
  return detail::wrap_semaphore(device, {"vulkan", handle, true, where});
}

struct NativeDevice {
  /// Null if the device is the program's.
  VkInstance_T* instance = nullptr;
  VkPhysicalDevice_T* physical_device = nullptr;
  VkDevice_T* device = nullptr;
  std::uint32_t queue_family = 0;
};

/// Other streams may share it, and a stream's work reaches it in batches.
struct NativeQueue {
  VkQueue_T* queue = nullptr;
  /// As `DeviceDescription::queue_mutex`.
  std::mutex* mutex = nullptr;
};

struct NativeBuffer {
  /// Null for an empty view.
  VkBuffer_T* buffer = nullptr;
  std::uint64_t offset = 0;
};

inline NativeDevice native_handle(Device device, Location where = Location::current()) {
  return {detail::native<VkInstance_T*>(device, {"vulkan", where, 1}),
          detail::native<VkPhysicalDevice_T*>(device, {"vulkan", where, 2}),
          detail::native<VkDevice_T*>(device, {"vulkan", where}),
          static_cast<std::uint32_t>(detail::native_of(device, {"vulkan", where, 3}))};
}
inline NativeQueue native_handle(StreamRef stream, Location where = Location::current()) {
  return {detail::native<VkQueue_T*>(stream, {"vulkan", where}),
          detail::native<std::mutex*>(stream, {"vulkan", where, 1})};
}
template <detail::DeviceRange Memory>
NativeBuffer native_handle(const Memory& memory, Location where = Location::current()) {
  std::uint64_t offset = 0;
  const std::uint64_t buffer = detail::native_buffer(detail::range_of(memory), sizeof(*memory.data()), offset, where);
  return {std::bit_cast<VkBuffer_T*>(buffer), offset};
}
/// It has the general layout, and must be left in that.
inline VkImage_T* native_handle(const TextureArray& array, Location where = Location::current()) {
  return detail::native<VkImage_T*>(array, {"vulkan", where});
}
inline VkSemaphore_T* native_handle(const Semaphore& semaphore, Location where = Location::current()) {
  return detail::native<VkSemaphore_T*>(semaphore, {"vulkan", where});
}

}  // namespace gantry::vulkan

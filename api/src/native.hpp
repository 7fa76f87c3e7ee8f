#pragma once

#include <cstdint>
#include <string_view>

#include <gantry/detail/native.hpp>

#include "api/src/device_state.hpp"

// What each kind of object needs to give its native handle, or to wrap one.
namespace gantry::detail {

/// One vendor's driver would take another's handles and numbers for its own.
void require_vendor(const DeviceState& device, std::string_view vendor);

/// Null stands for an object that has none of the backend's, as an empty one does.
std::uint64_t handle_of(DeviceState& device, backend::Object* object, const Asking& asking);

/// Of a device that can wrap the handle, which is not null unless `noun` is.
backend::NativeObjects& objects_for(DeviceState* device, const Foreign& foreign, const char* noun);
backend::VulkanObjects& vulkan_objects_of(DeviceState* device);

/// The last step of wrapping, so that the handle is still the caller's after any failure.
inline void take_over_if_owned(DeviceState& device, backend::Object& object, const Foreign& foreign) {
  if (foreign.owned) device.check(object.take_over());
}

}  // namespace gantry::detail

#include "api/src/native.hpp"

#include "api/src/backend.hpp"
#include "api/src/side.hpp"

namespace gantry::detail {
namespace {

backend::NativeAttributes& attributes_of(DeviceState& device, std::string_view vendor, std::string_view asked) {
  device.require_feature(Feature::native_attributes, asked);
  require_vendor(device, vendor);
  return *device.driver->native_attributes();
}

}  // namespace

void require_vendor(const DeviceState& device, std::string_view vendor) {
  if (!device.backend.is_standard() || device.backend.name() == vendor) return;
  fail(ErrorCode::unsupported, "<gantry/", vendor, ".hpp> needs a device of the ", vendor, " backend, but ",
       device.label, " has <gantry/", device.backend.name(), ".hpp>");
}

std::uint64_t handle_of(DeviceState& device, backend::Object* object, const Asking& asking) {
  device.require_healthy();
  if (asking.vendor != "vulkan") device.require_feature(Feature::native_objects, "a handle of CUDA or HIP");
  require_vendor(device, asking.vendor);
  return object != nullptr ? object->native_handle(asking.part) : 0;
}

backend::NativeObjects& objects_for(DeviceState* device, const Foreign& foreign, const char* noun) {
  usable(device).require_feature(Feature::native_objects, "wrapping a handle of CUDA or HIP");
  require_vendor(*device, foreign.vendor);
  if (noun != nullptr && foreign.handle == 0) fail(ErrorCode::invalid_argument, "the ", noun, " to wrap is null");
  return *device->driver->native_objects();
}

backend::VulkanObjects& vulkan_objects_of(DeviceState* device) {
  require_vendor(usable(device), "vulkan");
  backend::VulkanObjects* objects = device->driver->vulkan_objects();
  if (objects == nullptr) fail(ErrorCode::unsupported, device->label, " has no handles of Vulkan");
  return *objects;
}

int read_device_attribute(Device device, std::string_view vendor, int which, Location where) {
  return enter(where, [&] {
    DeviceState& state = usable(Access::state(device));
    int value = 0;
    state.check(attributes_of(state, vendor, "a device's attribute").of_device(which, value));
    return value;
  });
}

AttributeBytes read_pointer_attribute(Device device, std::string_view vendor, const void* pointer, int which,
                                      Location where) {
  return enter(where, [&] {
    DeviceState& state = usable(Access::state(device));
    alignas(std::max_align_t) AttributeBytes value{};
    state.check(attributes_of(state, vendor, "a pointer's attribute").of_pointer(address_of(pointer), which, value));
    return value;
  });
}

Error native_error(std::string_view vendor, int code, bool of_runtime, Location where) {
  ErrorDetails details = find_backend(vendor, "the backend").describe(code, of_runtime);
  details.message = text::join("a call to ", vendor, " failed");
  return Error(std::move(details), where);
}

}  // namespace gantry::detail

#include "vulkan/result.hpp"

#include <algorithm>
#include <array>

namespace gantry::vulkan {
namespace {

using enum ErrorCode;

struct Known {
  int result;
  std::string_view name;
  std::string_view description;
  ErrorCode code;
};

#define GANTRY_NAMED(result) result, #result
constexpr auto known = std::to_array<Known>({
    {GANTRY_NAMED(VK_ERROR_OUT_OF_HOST_MEMORY), "out of host memory", out_of_memory},
    {GANTRY_NAMED(VK_ERROR_OUT_OF_DEVICE_MEMORY), "out of device memory", out_of_memory},
    {GANTRY_NAMED(VK_ERROR_TOO_MANY_OBJECTS), "too many objects of this kind exist", out_of_memory},
    {GANTRY_NAMED(VK_ERROR_MEMORY_MAP_FAILED), "the memory cannot be mapped", out_of_memory},
    {GANTRY_NAMED(VK_ERROR_DEVICE_LOST), "the device was lost, often to a bad access or a kernel that ran too long",
     device_fault},
    {GANTRY_NAMED(VK_ERROR_INITIALIZATION_FAILED), "the driver could not initialise", unavailable},
    {GANTRY_NAMED(VK_ERROR_INCOMPATIBLE_DRIVER), "no usable Vulkan driver is installed", unavailable},
    {GANTRY_NAMED(VK_ERROR_LAYER_NOT_PRESENT), "a layer is not installed, or cannot be loaded", unavailable},
    {GANTRY_NAMED(VK_ERROR_EXTENSION_NOT_PRESENT), "an extension is missing", unavailable},
    {GANTRY_NAMED(VK_ERROR_FEATURE_NOT_PRESENT), "a feature is missing", unsupported},
    {GANTRY_NAMED(VK_ERROR_INVALID_SHADER_NV), "the driver cannot compile the shader", invalid_module},
    {GANTRY_NAMED(VK_SUCCESS), "no error", backend_failure},
    {GANTRY_NAMED(VK_NOT_READY), "the work is not done yet", backend_failure},
    {GANTRY_NAMED(VK_TIMEOUT), "the wait has timed out", backend_failure},
    {GANTRY_NAMED(VK_EVENT_SET), "the event is set", backend_failure},
    {GANTRY_NAMED(VK_EVENT_RESET), "the event is not set", backend_failure},
    {GANTRY_NAMED(VK_INCOMPLETE), "the array was too small for all results", backend_failure},
    {GANTRY_NAMED(VK_SUBOPTIMAL_KHR), "the swapchain no longer matches its surface exactly", backend_failure},
    {GANTRY_NAMED(VK_PIPELINE_COMPILE_REQUIRED), "the pipeline would have to be compiled", backend_failure},
    {GANTRY_NAMED(VK_ERROR_FORMAT_NOT_SUPPORTED), "the device lacks the format", unsupported},
    {GANTRY_NAMED(VK_ERROR_FRAGMENTED_POOL), "the pool is fragmented", out_of_memory},
    {GANTRY_NAMED(VK_ERROR_OUT_OF_POOL_MEMORY), "the pool is full", out_of_memory},
    {GANTRY_NAMED(VK_ERROR_FRAGMENTATION), "memory is too fragmented for the pool", out_of_memory},
    {GANTRY_NAMED(VK_ERROR_INVALID_EXTERNAL_HANDLE), "the handle is not a valid one of its type", invalid_argument},
    {GANTRY_NAMED(VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS), "the address is not available", invalid_argument},
    {GANTRY_NAMED(VK_ERROR_NOT_PERMITTED_EXT), "the process lacks the privilege", unavailable},
    {GANTRY_NAMED(VK_ERROR_SURFACE_LOST_KHR), "the surface is gone", backend_failure},
    {GANTRY_NAMED(VK_ERROR_NATIVE_WINDOW_IN_USE_KHR), "something else uses the window", backend_failure},
    {GANTRY_NAMED(VK_ERROR_OUT_OF_DATE_KHR), "the swapchain no longer matches its surface", backend_failure},
    {GANTRY_NAMED(VK_ERROR_VALIDATION_FAILED_EXT), "a layer has refused the call", invalid_argument},
    {GANTRY_NAMED(VK_ERROR_UNKNOWN), "the driver gives no reason", backend_failure},
});
#undef GANTRY_NAMED

}  // namespace

ErrorDetails describe(int code, std::string_view doing) {
  const std::string message = text::join(doing, " failed");
  const auto* found = std::ranges::find(known, code, &Known::result);
  if (found == known.end())
    return {backend_failure, message, {code, text::join("VkResult ", code), "an unexpected result"}};
  return {found->code, message, {code, std::string(found->name), std::string(found->description)}};
}

}  // namespace gantry::vulkan

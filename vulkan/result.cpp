#include "vulkan/result.hpp"

#include <algorithm>
#include <array>

namespace gantry::vulkan {
namespace {

using enum ErrorCode;

struct Known {
  VkResult result;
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
    {GANTRY_NAMED(VK_ERROR_UNKNOWN), "the driver gives no reason", backend_failure},
});
#undef GANTRY_NAMED

}  // namespace

ErrorDetails describe(VkResult result, std::string_view doing) {
  const int code = result;
  const std::string message = text::join(doing, " failed");
  const auto* found = std::ranges::find(known, result, &Known::result);
  if (found == known.end())
    return {backend_failure, message, {code, text::join("VkResult ", code), "an unexpected result"}};
  return {found->code, message, {code, std::string(found->name), std::string(found->description)}};
}

}  // namespace gantry::vulkan

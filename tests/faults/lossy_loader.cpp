// A libvulkan.so.1 that stands in front of the real one, GANTRY_TEST_DRIVER. Once its flag is set, every submission
// reports that the device is lost. It also counts barriers.

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <string_view>

#include <gantry/export.hpp>

#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"

extern "C" {
GANTRY_API std::atomic<bool> gantry_device_is_lost{false};
GANTRY_API std::atomic<int> gantry_barriers{0};
}

namespace {

PFN_vkGetDeviceProcAddr real_find = nullptr;
PFN_vkQueueSubmit real_submit = nullptr;
PFN_vkCmdPipelineBarrier real_barrier = nullptr;

template <class... Arguments>
void barrier(Arguments... arguments) {
  ++gantry_barriers;
  real_barrier(arguments...);
}

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* submissions, VkFence fence) {
  return gantry_device_is_lost ? VK_ERROR_DEVICE_LOST : real_submit(queue, count, submissions, fence);
}

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name) {
  const PFN_vkVoidFunction found = real_find(device, name);
  if (std::string_view(name) == "vkCmdPipelineBarrier") {
    real_barrier = reinterpret_cast<PFN_vkCmdPipelineBarrier>(found);
    return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vkCmdPipelineBarrier>(barrier));
  }
  if (std::string_view(name) != "vkQueueSubmit") return found;
  real_submit = reinterpret_cast<PFN_vkQueueSubmit>(found);
  return reinterpret_cast<PFN_vkVoidFunction>(&submit);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" GANTRY_API PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  const gantry::os::SharedLibrary loader(gantry::os::environment("GANTRY_TEST_DRIVER"));
  const PFN_vkVoidFunction found = loader.find<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr")(instance, name);
  if (std::string_view(name) != "vkGetDeviceProcAddr") return found;
  real_find = reinterpret_cast<PFN_vkGetDeviceProcAddr>(found);
  return reinterpret_cast<PFN_vkVoidFunction>(&find_for_device);
}

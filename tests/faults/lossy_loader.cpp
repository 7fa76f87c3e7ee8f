// A libvulkan.so.1 that stands in front of the real one, GANTRY_TEST_DRIVER. Once its flag is set, every submission
// reports that the device is lost. It also counts barriers, and with GANTRY_TEST_LABELS it prints each fill of a word
// with the debug labels that are open.

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <cstdio>
#include <string>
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
PFN_vkCmdFillBuffer real_fill = nullptr;
PFN_vkCmdBeginDebugUtilsLabelEXT real_begin_label = nullptr;
PFN_vkCmdEndDebugUtilsLabelEXT real_end_label = nullptr;

/// Commands are recorded by one thread, but their buffer may be ended by another, under the stream's lock.
std::string& labels() {
  static auto* const open = new std::string("/");
  return *open;
}

void begin_label(VkCommandBuffer buffer, const VkDebugUtilsLabelEXT* label) {
  labels().append(label->pLabelName).push_back('/');
  real_begin_label(buffer, label);
}

void end_label(VkCommandBuffer buffer) {
  labels().erase(labels().rfind('/', labels().size() - 2) + 1);
  real_end_label(buffer);
}

void fill(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize bytes, std::uint32_t word) {
  if (word != 0) std::printf("fill %u in %s\n", word, labels().c_str());
  real_fill(commands, buffer, offset, bytes, word);
}

template <class Function>
PFN_vkVoidFunction replace(PFN_vkVoidFunction found, Function& real, std::type_identity_t<Function> replacement) {
  real = reinterpret_cast<Function>(found);
  return found != nullptr ? reinterpret_cast<PFN_vkVoidFunction>(replacement) : nullptr;
}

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
  const std::string_view asked = name;
  if (asked == "vkCmdPipelineBarrier") return replace(found, real_barrier, barrier);
  if (asked == "vkCmdFillBuffer" && !gantry::os::environment("GANTRY_TEST_LABELS").empty())
    return replace(found, real_fill, fill);
  return asked == "vkQueueSubmit" ? replace(found, real_submit, submit) : found;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" GANTRY_API PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  const gantry::os::SharedLibrary loader(gantry::os::environment("GANTRY_TEST_DRIVER"));
  const PFN_vkVoidFunction found = loader.find<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr")(instance, name);
  const std::string_view asked = name;
  if (asked == "vkCmdBeginDebugUtilsLabelEXT") return replace(found, real_begin_label, begin_label);
  if (asked == "vkCmdEndDebugUtilsLabelEXT") return replace(found, real_end_label, end_label);
  return asked == "vkGetDeviceProcAddr" ? replace(found, real_find, find_for_device) : found;
}

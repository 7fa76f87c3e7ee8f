#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/contract/plugin.hpp"
#include "vulkan/result.hpp"

namespace gantry::vulkan {

/// The newest version of Vulkan that the backend uses.
constexpr std::uint32_t newest_api = VK_API_VERSION_1_3;

/// Nothing if there is no loader.
std::optional<Version> loader_version() noexcept;

/// Throws if `GANTRY_VULKAN_VALIDATION` means nothing.
bool wants_validation();

/// The loader and one instance, with the validation layer if that is wanted.
class Instance {
 public:
  explicit Instance(backend::LogFunction log);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  VkInstance handle() const noexcept { return handle_; }
  std::string version() const;
  std::vector<VkPhysicalDevice> physical_devices() const;

 private:
  static VKAPI_ATTR VkBool32 VKAPI_CALL report(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                               VkDebugUtilsMessageTypeFlagsEXT kinds,
                                               const VkDebugUtilsMessengerCallbackDataEXT* data, void* self);

  backend::LogFunction log_;
  VkInstance handle_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
};

}  // namespace gantry::vulkan

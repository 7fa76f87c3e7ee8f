#include "vulkan/instance.hpp"

#include <array>

#include "base/os/system.hpp"

namespace gantry::vulkan {

bool wants_validation() {
  constexpr const char* variable = "GANTRY_VULKAN_VALIDATION";
  const auto wanted = os::environment_switch(variable, false);
  if (!wanted) fail(ErrorCode::invalid_argument, variable, " is '", os::environment(variable), "'; use on or off");
  return *wanted;
}

std::optional<Version> loader_version() noexcept {
  static const bool is_there = volkInitialize() == VK_SUCCESS;
  if (!is_there) return std::nullopt;
  const std::uint32_t version = volkGetInstanceVersion();
  return Version{static_cast<int>(VK_API_VERSION_MAJOR(version)), static_cast<int>(VK_API_VERSION_MINOR(version)),
                 static_cast<int>(VK_API_VERSION_PATCH(version))};
}

Instance::Instance(backend::LogFunction log) : log_(log) {
  if (!loader_version()) {
    fail(ErrorCode::unavailable,
         "the Vulkan loader, libvulkan.so.1, is not installed; on Debian or Ubuntu it is libvulkan1");
  }
  if (volkGetInstanceVersion() < VK_API_VERSION_1_2)
    fail(ErrorCode::unavailable, "Vulkan 1.2 is needed, but there is only ", version());

  auto application = make<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.pEngineName = "Gantry";
  application.apiVersion = newest_api;
  auto info = make<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;

  const bool validate = wants_validation();
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const std::array<const char*, 2> extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                              VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  auto checks = make<VkValidationFeaturesEXT>(VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT);
  if (validate) {
    checks.enabledValidationFeatureCount = 1;
    checks.pEnabledValidationFeatures = &synchronization;
    chain(info, checks);
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &layer;
  }
  // The first is for labels. Loaders have it themselves, and asking would load every driver once more.
  info.enabledExtensionCount = validate ? 2 : 1;
  info.ppEnabledExtensionNames = extensions.data();
  VkResult created = vkCreateInstance(&info, nullptr, &handle_);
  if (created == VK_ERROR_EXTENSION_NOT_PRESENT && !validate) {
    info.enabledExtensionCount = 0;
    created = vkCreateInstance(&info, nullptr, &handle_);
  }
  check(created,
        validate ? "starting Vulkan with the validation layer, as GANTRY_VULKAN_VALIDATION asks," : "starting Vulkan");
  volkLoadInstanceOnly(handle_);
  if (!validate) return;

  auto messenger = make<VkDebugUtilsMessengerCreateInfoEXT>(VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
  messenger.messageSeverity =
      VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  messenger.messageType =
      VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT;
  messenger.pfnUserCallback = &report;
  messenger.pUserData = this;
  const VkResult result = vkCreateDebugUtilsMessengerEXT(handle_, &messenger, nullptr, &messenger_);
  if (result != VK_SUCCESS) vkDestroyInstance(handle_, nullptr);
  check(result, "listening to the validation layer");
}

Instance::~Instance() {
  if (messenger_ != VK_NULL_HANDLE) vkDestroyDebugUtilsMessengerEXT(handle_, messenger_, nullptr);
  vkDestroyInstance(handle_, nullptr);
}

std::string Instance::version() const {
  const Version version = loader_version().value_or(Version());
  return text::join("Vulkan loader ", version.major, '.', version.minor, '.', version.patch,
                    messenger_ != VK_NULL_HANDLE ? ", with validation" : "");
}

std::vector<VkPhysicalDevice> Instance::physical_devices() const {
  std::uint32_t count = 0;
  check(vkEnumeratePhysicalDevices(handle_, &count, nullptr), "listing the devices");
  std::vector<VkPhysicalDevice> devices(count);
  check(vkEnumeratePhysicalDevices(handle_, &count, devices.data()), "listing the devices");
  devices.resize(count);
  return devices;
}

VkBool32 Instance::report(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT /*kinds*/,
                          const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
  const bool is_error = severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  static_cast<const Instance*>(self)->log_(is_error ? LogLevel::error : LogLevel::warning,
                                           text::join("Vulkan validation: ", data->pMessage));
  return VK_FALSE;
}

}  // namespace gantry::vulkan

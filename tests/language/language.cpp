#include "tests/language/language.hpp"

#include <cstdlib>
#include <memory>

#include "tests/support/session.hpp"

namespace test {

bool Language::test_with(const std::string& file, const std::function<void()>& body) {
  module = device.load_module(data("language/" + file + ".gantry"));
  try {
    body();
    return true;
  } catch (const gantry::Error& error) {
    for (const Feature feature : {Feature::kernel_loops, Feature::double_precision}) {
      if (error.code() == unsupported && !device.supports(feature) &&
          error.message().find(name(feature)) != std::string::npos) {
        skip(device.id() + " lacks " + std::string(name(feature)));
        return false;
      }
    }
    throw;
  }
}

void Language::test_each_warp_form(const std::string& file, const std::function<void()>& body) {
  if (!test_with(file, body)) return;
  static constexpr const char* variable = "GANTRY_VULKAN_WARPS";
  if (device.backend() != "vulkan" || std::getenv(variable) != nullptr) return;
  INFO(variable << "=lockstep");
  setenv(variable, "lockstep", 1);
  const std::shared_ptr<void> restore(nullptr, [](void*) { unsetenv(variable); });
  test_with(file, body);
}

}  // namespace test

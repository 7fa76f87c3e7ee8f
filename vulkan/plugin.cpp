#include "backends/contract/plugin.hpp"

#include <vector>

#include "vulkan/adapter.hpp"
#include "vulkan/compiler/compiler.hpp"
#include "vulkan/device.hpp"
#include "vulkan/instance.hpp"

namespace gantry::vulkan {
namespace {

class Driver final : public backend::Driver {
 public:
  Driver(backend::LogFunction log, backend::Cache& cache) : log_(log), cache_(cache), instance_(log) {
    for (VkPhysicalDevice physical : instance_.physical_devices())
      devices_.push_back(adapters_.emplace_back(physical).properties);
    if (devices_.empty()) fail(ErrorCode::unavailable, "no Vulkan driver has a device");
  }

  std::string version() const noexcept override { return instance_.version(); }
  std::span<const DeviceProperties> devices() const noexcept override { return devices_; }

  Status open(std::size_t index, std::unique_ptr<backend::Device>& device) noexcept override {
    return guarded([&] { device = open_device(adapters_[index], log_, cache_); });
  }

 private:
  backend::LogFunction log_;
  backend::Cache& cache_;
  Instance instance_;
  std::vector<Adapter> adapters_;
  std::vector<DeviceProperties> devices_;
};

constexpr backend::Plugin plugin{
    backend::contract_version,
    [](backend::LogFunction log, backend::Cache& cache, std::unique_ptr<backend::Driver>& driver) noexcept {
      return guarded([&] { driver = std::make_unique<Driver>(log, cache); });
    },
    [](backend::Cache& cache, std::unique_ptr<backend::Compiler>& compiler) noexcept {
      return guarded([&] { compiler = start_compiler(cache); });
    },
};

}  // namespace
}  // namespace gantry::vulkan

const gantry::backend::Plugin* gantry_backend_plugin() noexcept { return &gantry::vulkan::plugin; }

#include "backends/contract/plugin.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "vulkan/adapter.hpp"
#include "vulkan/compiler/compiler.hpp"
#include "vulkan/device.hpp"
#include "vulkan/instance.hpp"

namespace gantry::vulkan {
namespace {

class Contexts final : public backend::SeparateContexts {
 public:
  Contexts(backend::LogFunction log, backend::Cache& cache) : log_(log), cache_(cache), instance_(log) {
    for (VkPhysicalDevice physical : instance_.physical_devices()) adapters_.emplace_back(instance_.handle(), physical);
    if (adapters_.empty()) fail(ErrorCode::unavailable, "no Vulkan driver has a device");
  }

  const Instance& instance() const noexcept { return instance_; }
  std::span<const Adapter> adapters() const noexcept { return adapters_; }

  Status create_context(std::size_t index, const ContextOptions& options,
                        std::unique_ptr<backend::Device>& device) noexcept override {
    return guarded([&] {
      if (options.native_flags != 0) fail(ErrorCode::invalid_argument, "a context of Vulkan has no native flags");
      device = open_device(adapters_[index], log_, cache_, nullptr);
    });
  }

  Status wrap_context(backend::Handle handle, std::size_t& index,
                      std::unique_ptr<backend::Device>& device) noexcept override {
    return guarded([&] {
      const auto* description = std::bit_cast<const DeviceDescription*>(handle);
      const Adapter adapter(*description);
      // The program's instance has other handles.
      const auto same = std::ranges::find_if(adapters_, [&](const Adapter& own) {
        return own.properties.uuid == adapter.properties.uuid && own.properties.driver == adapter.properties.driver;
      });
      if (same == adapters_.end())
        fail(ErrorCode::unavailable, adapter.properties.name, " is not among Gantry's devices");
      index = static_cast<std::size_t>(same - adapters_.begin());
      device = open_device(adapter, log_, cache_, description);
    });
  }

 private:
  backend::LogFunction log_;
  backend::Cache& cache_;
  Instance instance_;
  std::vector<Adapter> adapters_;
};

class Driver final : public backend::Driver {
 public:
  Driver(backend::LogFunction log, backend::Cache& cache) : contexts_(log, cache) {
    for (const Adapter& adapter : contexts_.adapters()) devices_.push_back(adapter.properties);
  }

  std::string version() const noexcept override { return contexts_.instance().version(); }
  std::span<const DeviceProperties> devices() const noexcept override { return devices_; }

  Status open(std::size_t index, std::unique_ptr<backend::Device>& device) noexcept override {
    return contexts_.create_context(index, {}, device);
  }

  backend::SeparateContexts* separate_contexts() noexcept override { return &contexts_; }

 private:
  Contexts contexts_;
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
    [](backend::Cache& /*cache*/, Versions& versions) noexcept { versions.driver = loader_version(); },
    [](backend::Cache& /*cache*/, int code, bool /*of_runtime*/, ErrorDetails& details) noexcept {
      return guarded([&] { details = describe(code, {}); });
    },
};

}  // namespace
}  // namespace gantry::vulkan

const gantry::backend::Plugin* gantry_backend_plugin() noexcept { return &gantry::vulkan::plugin; }

#include "backends/contract/plugin.hpp"

#include <array>
#include <bit>
#include <vector>

#include "backends/driver/device.hpp"
#include "cuda/compiler.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

using backend::guarded;
using backend::Status;

constexpr auto& api = Vendor::api;

std::uint32_t attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  check(api.device_attribute(&value, which, device), "reading a device's attributes");
  return static_cast<std::uint32_t>(value);
}

DeviceProperties describe(CUdevice device, const std::string& driver) {
  const auto get = [&](CUdevice_attribute which) { return attribute(device, which); };
  std::array<char, 256> name{};
  CUuuid uuid{};
  std::size_t memory = 0;
  check(api.device_name(name.data(), static_cast<int>(name.size()) - 1, device), "reading a device's name");
  check(api.device_uuid(&uuid, device), "reading a device's UUID");
  check(api.device_memory(&memory, device), "reading a device's memory size");
  const ComputeCapability capability{static_cast<int>(get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)),
                                     static_cast<int>(get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR))};
  const bool long_parameter_lists = capability.major >= 7 && installed_driver_version() >= 12010;
  return {
      .name = name.data(),
      .uuid = std::bit_cast<Uuid>(uuid),
      .kind = get(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0 ? DeviceKind::integrated : DeviceKind::discrete,
      .architecture = text::join("sm_", capability.major, capability.minor),
      .compute_capability = capability,
      .driver = "NVIDIA, " + driver,
      .native_warp_size = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
      .memory_bytes = memory,
      .multiprocessors = {.count = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                          .max_threads = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
                          .max_blocks = get(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
                          .registers = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
                          .shared_bytes = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)},
      .limits = {.max_grid = {get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                              get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
                 .max_block = {get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                               get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
                 .max_block_threads = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                 .max_shared_bytes = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                 .max_parameter_bytes = long_parameter_lists ? 32764U : 4096U,
                 .max_allocation_bytes = memory},
  };
}

backend::Capabilities capabilities_of(CUdevice device) {
  backend::Capabilities capabilities{{Feature::double_precision, Feature::event_timing, Feature::kernel_loops},
                                     {ModuleFormat::ptx, ModuleFormat::cubin, ModuleFormat::fatbin}};
  if (api.launch_cooperative_kernel != nullptr && attribute(device, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0) {
    capabilities.features.push_back(Feature::cooperative_launch);
  }
  if (api.can_reflect()) capabilities.features.push_back(Feature::kernel_reflection);
  return capabilities;
}

class Driver final : public backend::Driver {
 public:
  Driver() {
    Vendor::api = load_symbols();
    check(api.init(0), "starting the NVIDIA driver");
    const int version = installed_driver_version();
    version_ = text::join("CUDA ", version / 1000, '.', version % 1000 / 10);
    int count = 0;
    check(api.device_count(&count), "counting the devices");
    if (count == 0) backend::fail(ErrorCode::unavailable, "the NVIDIA driver has no device");
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      check(api.device_get(&handles_.emplace_back(), ordinal), "listing the devices");
      devices_.push_back(describe(handles_.back(), version_));
    }
  }

  std::string version() const noexcept override { return version_; }
  std::span<const DeviceProperties> devices() const noexcept override { return devices_; }

  /// The primary context, which the CUDA runtime and its libraries use too.
  Status open(std::size_t index, std::unique_ptr<backend::Device>& device) noexcept override {
    return guarded([&] {
      CUcontext context = nullptr;
      check(api.primary_context_retain(&context, handles_[index]), "starting the device's primary context");
      device = std::make_unique<driver::Device<Vendor>>(context, devices_[index], capabilities_of(handles_[index]));
    });
  }

 private:
  std::string version_;
  std::vector<CUdevice> handles_;
  std::vector<DeviceProperties> devices_;
};

constexpr backend::Plugin plugin{
    backend::contract_version,
    [](backend::LogFunction, backend::Cache&, std::unique_ptr<backend::Driver>& driver) noexcept {
      return guarded([&] { driver = std::make_unique<Driver>(); });
    },
    [](backend::Cache& cache, std::unique_ptr<backend::Compiler>& compiler) noexcept {
      return guarded([&] { compiler = start_compiler(cache); });
    },
};

}  // namespace
}  // namespace gantry::cuda

const gantry::backend::Plugin* gantry_backend_plugin() noexcept { return &gantry::cuda::plugin; }

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "backends/contract/plugin.hpp"
#include "backends/driver/attributes.hpp"
#include "backends/driver/calls.hpp"
#include "backends/driver/device.hpp"

namespace gantry::driver {

template <class Vendor>
class Driver final : public backend::Driver {
 public:
  Driver() : version_(Vendor::start()) {
    int count = 0;
    check<Vendor>(api.device_count(&count), "counting the devices");
    if (count == 0) backend::fail(ErrorCode::unavailable, version_, " has no device");
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      check<Vendor>(api.device_get(&handles_.emplace_back(), ordinal), "listing the devices");
      devices_.push_back(describe(handles_.back()));
    }
  }

  std::string version() const noexcept override { return version_; }
  std::span<const DeviceProperties> devices() const noexcept override { return devices_; }

  Status open(std::size_t index, std::unique_ptr<backend::Device>& device) noexcept override {
    return guarded([&] { device = make_device(index, Vendor::open(handles_[index]), Tenure::primary); });
  }

  backend::PrimaryContexts* primary_contexts() noexcept override {
    return Vendor::controls_contexts() ? &primary_contexts_ : nullptr;
  }

  backend::SeparateContexts* separate_contexts() noexcept override {
    if constexpr (Vendor::has_separate_contexts) return &separate_contexts_;
    return nullptr;
  }

 private:
  static constexpr auto& api = Vendor::api;

  class SeparateContexts final : public backend::SeparateContexts {
   public:
    explicit SeparateContexts(const Driver& driver) : driver_(driver) {}

    Status create_context(std::size_t index, const ContextOptions& options,
                          std::unique_ptr<backend::Device>& device) noexcept override {
      return guarded([&] {
        device = driver_.make_device(index, Vendor::create(driver_.handles_[index], flags_of(options)), Tenure::owned);
      });
    }

    Status wrap_context(backend::Handle handle, std::size_t& index,
                        std::unique_ptr<backend::Device>& device) noexcept override {
      return guarded([&] {
        const auto context = std::bit_cast<typename Vendor::Context>(handle);
        const std::vector<int>& handles = driver_.handles_;
        index = static_cast<std::size_t>(std::ranges::find(handles, Vendor::device_of(context)) - handles.begin());
        device = driver_.make_device(index, context, Tenure::borrowed);
      });
    }

   private:
    const Driver& driver_;
  };

  struct NoSeparateContexts {
    explicit NoSeparateContexts(const Driver& /*driver*/) {}
  };

  std::unique_ptr<backend::Device> make_device(std::size_t index, typename Vendor::Context context,
                                               Tenure tenure) const {
    const int handle = handles_[index];
    try {
      backend::Capabilities capabilities = Vendor::capabilities(devices_[index]);
      std::vector<Feature>& features = capabilities.features;
      features.insert(features.end(),
                      {Feature::double_precision, Feature::event_timing, Feature::kernel_loops, Feature::occupancy});
      if (api.launch_cooperative_kernel != nullptr && offers<Vendor>(handle, Vendor::attributes.cooperative_launch))
        features.push_back(Feature::cooperative_launch);
      return std::make_unique<Device<Vendor>>(handle, context, tenure, devices_[index], std::move(capabilities));
    } catch (...) {
      Vendor::close(handle, context, tenure);
      throw;
    }
  }

  DeviceProperties describe(int device) const {
    const auto& names = Vendor::attributes;
    const auto get = [&](auto which) { return attribute<Vendor>(device, which); };
    const auto get_axes = [&](const auto& axes) { return Dim3(get(axes[0]), get(axes[1]), get(axes[2])); };
    std::array<char, 256> name{};
    std::size_t memory = 0;
    check<Vendor>(api.device_name(name.data(), static_cast<int>(name.size()) - 1, device), "reading a device's name");
    check<Vendor>(api.device_memory(&memory, device), "reading a device's memory size");
    DeviceProperties properties{.name = name.data(),
                                .kind = get(names.integrated) != 0 ? DeviceKind::integrated : DeviceKind::discrete,
                                .driver = version_,
                                .native_warp_size = get(names.warp_size),
                                .memory_bytes = memory,
                                .multiprocessors = {.count = get(names.multiprocessors),
                                                    .max_threads = get(names.resident_threads),
                                                    .shared_bytes = get(names.multiprocessor_shared_bytes)},
                                .limits = {.max_grid = get_axes(names.max_grid),
                                           .max_block = get_axes(names.max_block),
                                           .max_block_threads = get(names.max_block_threads),
                                           .max_allocation_bytes = memory}};
    Vendor::complete(properties, device);
    return properties;
  }

  std::string version_;
  std::vector<int> handles_;
  std::vector<DeviceProperties> devices_;
  PrimaryContexts<Vendor> primary_contexts_{handles_};
  std::conditional_t<Vendor::has_separate_contexts, SeparateContexts, NoSeparateContexts> separate_contexts_{*this};
};

/// `start_compiler` takes the cache, and throws a `Failure` if it cannot.
template <class Vendor, auto start_compiler>
constexpr backend::Plugin plugin{
    backend::contract_version,
    [](backend::LogFunction, backend::Cache&, std::unique_ptr<backend::Driver>& driver) noexcept {
      return guarded([&] { driver = std::make_unique<Driver<Vendor>>(); });
    },
    [](backend::Cache& cache, std::unique_ptr<backend::Compiler>& compiler) noexcept {
      return guarded([&] { compiler = start_compiler(cache); });
    },
    &Vendor::read_versions,
    [](backend::Cache& cache, int code, bool of_runtime, ErrorDetails& details) noexcept {
      return guarded([&] { details = Vendor::describe_code(cache, code, of_runtime); });
    },
    Vendor::annotations,
};

}  // namespace gantry::driver

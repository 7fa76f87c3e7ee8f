#include "vulkan/device.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <spirv.hpp>

#include "shaders/long_loop.h"
#include "vulkan/event.hpp"
#include "vulkan/kernel.hpp"
#include "vulkan/stream.hpp"

namespace gantry::vulkan {
namespace {

void require(const Status& status) {
  if (!status.ok()) throw Failure(status.failure());
}

/// Some versions of lavapipe leave every loop once a thread has made 65,535 turns in all, and report nothing.
bool completes_long_loops(Services& services) {
  std::uint32_t steps = 100000;
  std::uint32_t expected = 1;
  for (std::uint32_t i = 0; i < steps; ++i) expected = (expected ^ (expected >> 15U)) * 2654435761U + i;

  const Module module(
      services.context,
      {ModuleFormat::spirv, "long_loop", {reinterpret_cast<const char*>(long_loop_spirv), sizeof long_loop_spirv}},
      true);
  const Kernel kernel(module, "main");
  const auto result = services.allocator.allocate(backend::Placement::pinned, sizeof expected);
  backend::Address address = result->address();
  const std::array<void*, 2> arguments{&address, &steps};
  Stream stream(services, 0);
  require(stream.launch({kernel, {}, {}, 0, false, arguments.data()}));
  require(stream.synchronize());
  return std::memcmp(result->host_pointer(), &expected, sizeof expected) == 0;
}

class Device final : public backend::Device {
 public:
  Device(const Adapter& adapter, backend::LogFunction log)
      : services_(adapter),
        // No hardware driver is known to fail the check, and it would lengthen every program's start.
        loops_are_safe_(adapter.properties.kind != DeviceKind::software || completes_long_loops(services_)),
        capabilities_{
            {Feature::kernel_reflection}, {ModuleFormat::spirv}, {0, services_.context.urgent_queues != 0 ? -1 : 0}} {
    if (services_.context.allows(spv::CapabilityFloat64)) capabilities_.features.push_back(Feature::double_precision);
    if (adapter.queues.timestampValidBits != 0) capabilities_.features.push_back(Feature::event_timing);
    if (loops_are_safe_) {
      capabilities_.features.push_back(Feature::kernel_loops);
    } else {
      log(LogLevel::warning,
          text::join("the Vulkan driver ", adapter.properties.driver,
                     " ends long loops early without an error, so kernels that loop are refused on it"));
    }
  }

  const backend::Capabilities& capabilities() const noexcept override { return capabilities_; }

  Status memory_info(MemoryInfo& info) noexcept override {
    return guarded([&] { info = services_.allocator.memory_info(); });
  }

  Status allocate(backend::Placement placement, std::size_t bytes,
                  std::unique_ptr<backend::Memory>& memory) noexcept override {
    return guarded([&] { memory = services_.allocator.allocate(placement, bytes); });
  }

  Status create_stream(int priority, std::unique_ptr<backend::Stream>& stream) noexcept override {
    return guarded([&] { stream = std::make_unique<Stream>(services_, priority); });
  }

  Status create_event(bool timing, std::unique_ptr<backend::Event>& event) noexcept override {
    return guarded([&] { event = std::make_unique<Event>(services_.scheduler, services_.timestamps, timing); });
  }

  Status load(const backend::Code& code, std::unique_ptr<backend::Module>& module) noexcept override {
    return guarded([&] { module = std::make_unique<Module>(services_.context, code, loops_are_safe_); });
  }

  /// No other code has this `VkDevice`.
  Status synchronize() noexcept override { return {}; }

  void shut_down() noexcept override { services_.scheduler.shut_down(); }

 private:
  Services services_;
  bool loops_are_safe_;
  backend::Capabilities capabilities_;
};

}  // namespace

std::unique_ptr<backend::Device> open_device(const Adapter& adapter, backend::LogFunction log) {
  if (!adapter.unfit.empty()) fail(ErrorCode::unavailable, adapter.properties.name, " lacks ", adapter.unfit);
  return std::make_unique<Device>(adapter, log);
}

}  // namespace gantry::vulkan

#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "backends/contract/device.hpp"
#include "backends/driver/attributes.hpp"
#include "backends/driver/calls.hpp"
#include "backends/driver/event.hpp"
#include "backends/driver/memory.hpp"
#include "backends/driver/peers.hpp"
#include "backends/driver/pools.hpp"
#include "backends/driver/sharing.hpp"
#include "backends/driver/stream.hpp"
#include "backends/driver/textures.hpp"
#include "backends/driver/virtual_memory.hpp"

namespace gantry::driver {

template <class Vendor>
class NativeStreams final : public backend::NativeStreams {
 public:
  explicit NativeStreams(typename Vendor::Context context) : context_(context) {}

  void* handle(backend::Stream& stream) noexcept override { return static_cast<Stream<Vendor>&>(stream).lend(); }

  Status borrow(void* handle, std::unique_ptr<backend::Stream>& stream) noexcept override {
    return guarded(
        [&] { stream = std::make_unique<Stream<Vendor>>(context_, static_cast<typename Vendor::Stream>(handle)); });
  }

 private:
  typename Vendor::Context context_;
};

template <class Vendor>
class Device final : public backend::Device {
 public:
  Device(int handle, typename Vendor::Context context, DeviceProperties properties, backend::Capabilities capabilities)
      : context_(context),
        properties_(std::move(properties)),
        capabilities_(std::move(capabilities)),
        native_streams_(context),
        printing_(context) {
    const Housekeeping<Vendor> scope(context_);
    PriorityRange& range = capabilities_.priorities;
    check<Vendor>(Vendor::api.priority_range(&range.lowest, &range.highest), "reading the range of stream priorities");
    const auto& api = Vendor::api;
    const auto& names = Vendor::attributes;
    if (has_all(api.register_host, api.unregister_host) && offers<Vendor>(handle, names.host_registration))
      host_registration_.emplace(context);
    if (has_all(api.allocate_managed, api.advise, api.prefetch) && offers<Vendor>(handle, names.managed_memory))
      managed_memory_.emplace(context);
    if (has_all(api.pointer_attribute)) native_attributes_.emplace(handle, context);
    if (DriverPools<Vendor>::is_offered(handle)) driver_pools_.emplace(handle, context);
    if (EventSharing<Vendor>::is_offered()) event_sharing_.emplace(context);
    if (MemorySharing<Vendor>::is_offered()) memory_sharing_.emplace(context);
    if (Peers<Vendor>::is_offered()) peers_.emplace(handle, context);
    if (Textures<Vendor>::is_offered()) {
      if (const auto limits = Vendor::texture_limits(handle, capabilities_.features))
        textures_.emplace(context, *limits);
    }
    if (const std::size_t granularity = VirtualMemory<Vendor>::granularity_of(handle); granularity != 0)
      virtual_memory_.emplace(handle, context, granularity);
    if (has_all(api.stream_capture_into)) capabilities_.features.push_back(Feature::capture_into_graph);
    // Without managed memory it is pinned memory, which the host may use at any time.
    if (!managed_memory_ || offers<Vendor>(handle, names.concurrent_managed_access))
      capabilities_.features.push_back(Feature::concurrent_unified_access);
  }

  const backend::Capabilities& capabilities() const noexcept override { return capabilities_; }

  Status memory_info(MemoryInfo& info) noexcept override {
    const Housekeeping<Vendor> scope(context_);
    return status_of<Vendor>(Vendor::api.memory_info(&info.free_bytes, &info.total_bytes), "reading the free memory");
  }

  Status allocate(backend::Placement placement, std::size_t bytes,
                  std::unique_ptr<backend::Memory>& memory) noexcept override {
    return guarded([&] { memory = std::make_unique<Memory<Vendor>>(context_, placement, bytes); });
  }

  Status create_stream(int priority, std::unique_ptr<backend::Stream>& stream) noexcept override {
    return guarded([&] { stream = std::make_unique<Stream<Vendor>>(context_, priority, printing_); });
  }

  Status create_event(bool timing, std::unique_ptr<backend::Event>& event) noexcept override {
    return guarded([&] { event = std::make_unique<Event<Vendor>>(context_, timing); });
  }

  int rate(std::string_view architecture) const noexcept override { return Vendor::rate(architecture, properties_); }

  Status load(const backend::Code& code, std::unique_ptr<backend::Module>& module) noexcept override {
    return guarded([&] {
      module = Vendor::load(context_, properties_, code);
      printing_.note(code);
    });
  }

  Status synchronize() noexcept override {
    const Housekeeping<Vendor> scope(context_);
    return status_of<Vendor>(Vendor::wait_for_all(), "waiting for the device");
  }

  /// There are no threads of ours, and these drivers end pending work by themselves.
  void shut_down() noexcept override { printing_.finish(); }

  backend::DriverPools* driver_pools() noexcept override { return offered(driver_pools_); }
  backend::EventSharing* event_sharing() noexcept override { return offered(event_sharing_); }
  backend::HostRegistration* host_registration() noexcept override { return offered(host_registration_); }
  backend::Linker* linker() noexcept override { return linker_.get(); }
  backend::ManagedMemory* managed_memory() noexcept override { return offered(managed_memory_); }
  backend::MemorySharing* memory_sharing() noexcept override { return offered(memory_sharing_); }
  backend::NativeAttributes* native_attributes() noexcept override { return offered(native_attributes_); }
  backend::NativeStreams* native_streams() noexcept override { return &native_streams_; }
  backend::Peers* peers() noexcept override { return offered(peers_); }
  backend::Textures* textures() noexcept override { return offered(textures_); }
  backend::VirtualMemory* virtual_memory() noexcept override { return offered(virtual_memory_); }

 private:
  template <class Interface>
  static Interface* offered(std::optional<Interface>& interface) noexcept {
    return interface ? &*interface : nullptr;
  }

  typename Vendor::Context context_;
  DeviceProperties properties_;
  backend::Capabilities capabilities_;
  std::optional<DriverPools<Vendor>> driver_pools_;
  std::optional<EventSharing<Vendor>> event_sharing_;
  std::optional<HostRegistration<Vendor>> host_registration_;
  std::unique_ptr<backend::Linker> linker_ = Vendor::linker(context_, properties_);
  std::optional<ManagedMemory<Vendor>> managed_memory_;
  std::optional<MemorySharing<Vendor>> memory_sharing_;
  std::optional<NativeAttributes<Vendor>> native_attributes_;
  NativeStreams<Vendor> native_streams_;
  std::optional<Peers<Vendor>> peers_;
  std::optional<Textures<Vendor>> textures_;
  std::optional<VirtualMemory<Vendor>> virtual_memory_;
  Printing<Vendor> printing_;
};

}  // namespace gantry::driver

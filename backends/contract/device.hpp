#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <gantry/properties.hpp>

#include "backends/contract/contexts.hpp"
#include "backends/contract/external.hpp"
#include "backends/contract/linker.hpp"
#include "backends/contract/memory.hpp"
#include "backends/contract/module.hpp"
#include "backends/contract/native.hpp"
#include "backends/contract/profiling.hpp"
#include "backends/contract/sharing.hpp"
#include "backends/contract/status.hpp"
#include "backends/contract/stream.hpp"
#include "backends/contract/textures.hpp"
#include "backends/contract/virtual_memory.hpp"

namespace gantry::backend {

/// Optional: `Feature::native_attributes`. The numbers are the program's, unchecked.
class NativeAttributes : public Object {
 public:
  virtual Status of_device(int which, int& value) noexcept = 0;
  virtual Status of_pointer(Address pointer, int which, std::span<std::byte, 64> value) noexcept = 0;
};

/// Optional: `Feature::peer_access`. Streams then take the events of the backend's other devices, and any memory of
/// theirs whose address is the host's too. A peer is the index of one that is open.
class Peers : public Object {
 public:
  virtual Status can_access(int peer, bool& can) noexcept = 0;
  /// To the memory of the peer's `Device::allocate`. Other code may have set it already.
  virtual Status set_access(int peer, bool enabled) noexcept = 0;
};

struct Capabilities {
  /// The features that are variants of a required operation. One with operations of its own is an interface instead.
  std::vector<Feature> features{};
  /// What `Device::load` takes.
  std::vector<ModuleFormat> formats{};
  PriorityRange priorities{};
  /// The longest period of a `Fill` with several rows.
  std::uint32_t widest_pitched_fill = 4;
  /// Of one `Copy` or `Fill`, over all its slices.
  std::size_t most_rows = SIZE_MAX;
  /// Of a staged copy, a power of two. All its chunks together should stay in the processor's cache, unless a copy
  /// costs too much to submit.
  std::size_t largest_chunk_bytes = std::size_t{1} << 20U;
  /// From this size, `Stream::upload_pageable` is worth trying.
  std::size_t least_driver_upload = SIZE_MAX;
};

/// Thread-safe, and kept until the process ends, even once it is closed. After a failure with
/// `ErrorCode::device_fault`, the core starts nothing more on it.
class Device : public Object {
 public:
  virtual const Capabilities& capabilities() const noexcept = 0;

  virtual Status memory_info(MemoryInfo& info) noexcept = 0;
  /// Fails with `ErrorCode::out_of_memory` if freeing memory could help.
  virtual Status allocate(Placement placement, std::size_t bytes, std::unique_ptr<Memory>& memory) noexcept = 0;
  /// The priority is within the range.
  virtual Status create_stream(int priority, std::unique_ptr<Stream>& stream) noexcept = 0;
  virtual Status create_event(bool timing, std::unique_ptr<Event>& event) noexcept = 0;
  /// How well code that was compiled for `architecture` suits the device: 0 if it cannot run there, and the higher
  /// the better. The name may be any backend's.
  virtual int rate(std::string_view architecture) const noexcept = 0;
  virtual Status load(const Code& code, std::unique_ptr<Module>& module) noexcept = 0;

  /// Waits for work that other code has put on the device. The core has waited for its own streams, and none of them
  /// is capturing.
  virtual Status synchronize() noexcept = 0;
  /// The process is exiting: stops the backend's threads, and leaves the driver safe to unload.
  virtual void shut_down() noexcept = 0;
  /// Frees all that the device's objects have of the driver's, and lets go of the context. The core has waited for its
  /// streams. From now on it only destroys those objects, and asks them what needs no driver.
  virtual void close() noexcept = 0;
  /// False once other code has reset the context. The core then only closes the device.
  virtual bool is_intact() noexcept { return true; }

  virtual ContextControl* context_control() noexcept { return nullptr; }
  virtual DriverPools* driver_pools() noexcept { return nullptr; }
  virtual EventSharing* event_sharing() noexcept { return nullptr; }
  virtual ExternalMemory* external_memory() noexcept { return nullptr; }
  virtual HostRegistration* host_registration() noexcept { return nullptr; }
  virtual Linker* linker() noexcept { return nullptr; }
  virtual ManagedMemory* managed_memory() noexcept { return nullptr; }
  virtual MemorySharing* memory_sharing() noexcept { return nullptr; }
  virtual NativeAttributes* native_attributes() noexcept { return nullptr; }
  virtual NativeObjects* native_objects() noexcept { return nullptr; }
  virtual Peers* peers() noexcept { return nullptr; }
  virtual Profiling* profiling() noexcept { return nullptr; }
  virtual Semaphores* semaphores() noexcept { return nullptr; }
  virtual Textures* textures() noexcept { return nullptr; }
  virtual VirtualMemory* virtual_memory() noexcept { return nullptr; }
  virtual VulkanObjects* vulkan_objects() noexcept { return nullptr; }
};

}  // namespace gantry::backend

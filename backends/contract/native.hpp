#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "backends/contract/external.hpp"
#include "backends/contract/graph.hpp"
#include "backends/contract/memory.hpp"
#include "backends/contract/module.hpp"
#include "backends/contract/stream.hpp"

// Objects over handles that other code has made. Each is borrowed until `Object::take_over`: destroying it leaves the
// handle untouched.
namespace gantry::backend {

enum class DefaultStream { null, legacy, per_thread };

/// Optional: `Feature::native_objects`. Only a stream's handle may be null.
class NativeObjects : public Object {
 public:
  virtual Handle handle_of(DefaultStream which) const noexcept = 0;
  /// With the handle and the calling thread, the number tells the stream from any earlier one whose work may be
  /// pending. During a capture it has another number, which is for that capture alone.
  virtual Status identify_stream(Handle handle, std::uint64_t& number) noexcept = 0;
  /// As `Device::create_stream`, but it and the legacy stream wait for each other.
  virtual Status create_blocking_stream(int priority, std::unique_ptr<Stream>& stream) noexcept = 0;

  virtual Status wrap_stream(Handle handle, std::unique_ptr<Stream>& stream) noexcept = 0;
  virtual Status wrap_event(Handle handle, std::unique_ptr<Event>& event) noexcept = 0;
  virtual Status wrap_module(Handle handle, std::unique_ptr<Module>& module) noexcept = 0;
  virtual Status wrap_graph(Handle handle, std::unique_ptr<Graph>& graph) noexcept = 0;
  /// Asked only of a device with `DriverPools`.
  virtual Status wrap_pool(Handle handle, std::unique_ptr<DriverPool>& pool) noexcept = 0;
  /// Refuses a range that is not in one allocation. The placement is `device`, `pinned` or `managed`.
  virtual Status wrap_memory(Address start, std::size_t bytes, std::unique_ptr<Memory>& memory,
                             Placement& placement) noexcept = 0;
};

/// Optional: what <gantry/vulkan.hpp> needs.
class VulkanObjects : public Object {
 public:
  virtual Status wrap_buffer(Handle buffer, const void* create_info, Handle backing, std::size_t& bytes,
                             std::unique_ptr<Memory>& memory) noexcept = 0;
  virtual Status wrap_semaphore(Handle handle, std::unique_ptr<Semaphore>& semaphore) noexcept = 0;
  virtual Status locate(Address start, std::size_t bytes, Handle& buffer, std::uint64_t& offset) noexcept = 0;
};

}  // namespace gantry::backend

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <gantry/memory_file.hpp>

#include "backends/contract/memory.hpp"
#include "backends/contract/stream.hpp"

// What several APIs share on one GPU. A descriptor stays the caller's on import, and becomes the caller's on export.
namespace gantry::backend {

/// Optional: `Feature::external_memory`.
class ExternalMemory : public Object {
 public:
  /// The first bytes of the allocation.
  virtual Status import_memory(const MemoryFile& file, std::size_t bytes, std::unique_ptr<Memory>& memory) noexcept = 0;
  /// Of `MemorySharing::allocate`. Only Vulkan can.
  virtual Status export_memory(Memory& memory, MemoryFile& file) noexcept = 0;
};

class Semaphore : public Object {};

/// Optional. `Capabilities` says which of the first three the device has: `Feature::semaphores` for the first, and
/// `Feature::external_semaphores` for the others.
class Semaphores : public Object {
 public:
  virtual Status create_semaphore(std::uint64_t value, bool shareable,
                                  std::unique_ptr<Semaphore>& semaphore) noexcept = 0;
  virtual Status import_semaphore(int descriptor, std::unique_ptr<Semaphore>& semaphore) noexcept = 0;
  /// Of one that was created as shareable.
  virtual Status export_semaphore(Semaphore& semaphore, int& descriptor) noexcept = 0;

  // As the stream's own calls, outside a capture.
  virtual Status signal(Stream& stream, Semaphore& semaphore, std::uint64_t value) noexcept = 0;
  virtual Status await(Stream& stream, Semaphore& semaphore, std::uint64_t value, bool is_submitted) noexcept = 0;
};

}  // namespace gantry::backend

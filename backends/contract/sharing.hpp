#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "backends/contract/memory.hpp"
#include "backends/contract/status.hpp"
#include "backends/contract/stream.hpp"

namespace gantry::backend {

/// What another process needs to open an object. The core opens only those that another process has made, for the same
/// kind of object, backend and GPU.
using Ticket = std::array<std::byte, 64>;

/// Optional: `Feature::memory_sharing`.
class MemorySharing : public Object {
 public:
  /// Device memory, as from `Device::allocate`.
  virtual Status allocate(std::size_t bytes, std::unique_ptr<Memory>& memory, Ticket& ticket) noexcept = 0;
  /// Opening a ticket again may give the same address.
  virtual Status open(const Ticket& ticket, std::size_t bytes, std::unique_ptr<Memory>& memory) noexcept = 0;
};

/// Optional: `Feature::event_sharing`. The events have no timing.
class EventSharing : public Object {
 public:
  virtual Status create(std::unique_ptr<Event>& event, Ticket& ticket) noexcept = 0;
  virtual Status open(const Ticket& ticket, std::unique_ptr<Event>& event) noexcept = 0;
};

}  // namespace gantry::backend

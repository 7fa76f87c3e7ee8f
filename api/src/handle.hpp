#pragma once

#include <cstddef>
#include <cstdint>

#include <gantry/sharing.hpp>

#include "api/src/device_state.hpp"
#include "backends/contract/sharing.hpp"

// The bytes of a `MemoryHandle` or an `EventHandle`.
namespace gantry::detail {

using HandleBytes = decltype(MemoryHandle::bytes);

struct Shared {
  enum class Kind : std::uint64_t { memory, event };

  Kind kind;
  std::size_t bytes;
  backend::Ticket ticket;
};

HandleBytes write_handle(const DeviceState& device, const Shared& shared);
/// Throws unless it is whole, and of that kind, from another process, and for this device.
Shared read_handle(const DeviceState& device, const HandleBytes& handle, Shared::Kind kind);

}  // namespace gantry::detail

#include <gantry/device.hpp>

#include "api/src/allocate.hpp"
#include "api/src/handle.hpp"
#include "api/src/reclaim.hpp"

namespace gantry {

using namespace detail;

MemoryHandle detail::share(const Allocation& allocation, std::size_t bytes, Location where) {
  return enter(where, [&]() -> MemoryHandle {
    const DeviceState& device = require(allocation.device, "buffer");
    device.require_feature(Feature::memory_sharing, "sharing memory");
    if (bytes == 0) return {write_handle(device, {Shared::Kind::memory, 0, {}})};
    const backend::Ticket* ticket = allocation.block->segment->ticket.get();
    if (ticket == nullptr)
      fail(ErrorCode::invalid_argument, "the buffer cannot be shared; allocate it here with {.shareable = true}");
    return {write_handle(device, {Shared::Kind::memory, bytes, *ticket})};
  });
}

Allocation Device::open_untyped(const MemoryHandle& handle, std::size_t size, std::size_t& count,
                                Location where) const {
  return enter("Device::open_shared", where, [&]() -> Allocation {
    DeviceState& device = usable(state_);
    device.require_feature(Feature::memory_sharing, "opening shared memory");
    const Shared shared = read_handle(device, handle.bytes, Shared::Kind::memory);
    if (shared.bytes % size != 0) {
      fail(ErrorCode::invalid_argument, "the shared memory has ", shared.bytes,
           " bytes, and cannot be viewed as elements of size ", size);
    }
    count = shared.bytes / size;
    if (count == 0) return {&device, nullptr, nullptr, MemoryKind::device, {}};

    reclaim_if_pending(device);
    auto segment = std::make_unique<Segment>();
    segment->size = shared.bytes;
    with_room(device,
              [&] { return device.driver->memory_sharing()->open(shared.ticket, shared.bytes, segment->memory); });
    Block* block = adopt(device, Pool::opened, std::move(segment));
    return {&device, block->pointer(), nullptr, MemoryKind::device, Owner<Block>(block)};
  });
}

}  // namespace gantry

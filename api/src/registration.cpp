// A registered range is a segment with one block, so graphs retain it and copies find it as they do pinned memory.

#include "api/src/registration.hpp"

#include <mutex>

#include <gantry/device.hpp>

#include "api/src/allocate.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/side.hpp"

namespace gantry {

using namespace detail;

namespace {

void require_unpinned(DeviceState& device, std::span<const std::byte> range) {
  if (!device.ledger.maps_any_of(range)) return;
  // It may be all but unregistered.
  wait_for_guests(device);
  wait_for_all(device);
  reclaim(device, Frees::now, Trim{Pool::registered});
  if (!device.ledger.maps_any_of(range)) return;
  fail(ErrorCode::invalid_argument, "some of the ", range.size(), " bytes to register are already mapped on ",
       device.label, ", for a buffer or for a graph that uses one; destroy that first, outside any capture");
}

void unpin(DeviceState& device, Block* block) {
  const std::lock_guard lock(device.registering);
  device.ledger.release_unused(block);
  reclaim(device, Frees::now, Trim{Pool::registered});
}

}  // namespace

Allocation Device::register_untyped(const Range& range, std::size_t size, Location where) const {
  return enter("Device::register_host", where, [&]() -> Allocation {
    DeviceState& device = usable(state_);
    device.require_feature(Feature::host_registration, "registering host memory");
    const std::span bytes(static_cast<std::byte*>(const_cast<void*>(range.data)), checked_bytes(device, range, size));
    if (bytes.empty()) return {&device, nullptr, nullptr, MemoryKind::pinned, {}};

    const std::lock_guard lock(device.registering);
    require_unpinned(device, bytes);
    auto segment = std::make_unique<Segment>();
    with_room(device, [&] { return device.driver->host_registration()->pin(bytes, segment->memory); });
    segment->size = bytes.size();
    segment->is_borrowed = true;
    Block* block = adopt(device, Pool::registered, std::move(segment));
    return {&device, block->pointer(), block->host(), MemoryKind::pinned, Owner<Block>(block)};
  });
}

void detail::unregister(Block* block) noexcept {
  DeviceState& device = *block->segment->device;
  if (device.ledger.release_if_shared(block)) return;
  const bool is_inert = block->segment->is_inert;
  try {
    // A callback would wait for itself.
    if (!in_host_callback && !device.is_ending() && !device.is_past_waiting() && device.driver->is_intact()) {
      device.require_healthy();
      if (!wait_for_streams(device) || !wait_for_guests(device))
        fail(ErrorCode::capture_failed, "a stream of other code's is capturing");
      if (!is_inert) unpin(device, std::exchange(block, nullptr));
    }
  } catch (const std::exception& error) {
    const char* const outcome =
        is_inert ? "borrowed memory may still be in use: " : "host memory stays registered for now: ";
    log(LogLevel::warning, text::join(outcome, error.what()));
  }
  if (is_inert) {
    device.ledger.release_unused(block);
    static_cast<void>(backend::guarded([&] { device.ledger.take_inert(); }));
  } else if (block != nullptr) {
    release_later(block);
  }
}

}  // namespace gantry

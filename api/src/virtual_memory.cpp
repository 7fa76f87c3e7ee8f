#include <gantry/virtual_memory.hpp>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "api/src/box.hpp"
#include "api/src/native.hpp"
#include "api/src/reclaim.hpp"
#include "base/arithmetic.hpp"

namespace gantry {

// A size of 0 has no object of the backend's.

struct detail::PhysicalMemoryState : Deferred {
  PhysicalMemoryState(DeviceState& owner, std::size_t size) : device(owner), bytes(size) {}
  bool may_block() const noexcept override { return true; }

  DeviceState& device;
  const std::size_t bytes;
  /// Its mappings share it. They too go only as the core reclaims.
  std::shared_ptr<backend::Pages> pages;
};

struct detail::AddressRangeState : Deferred {
  struct Part {
    std::size_t bytes;
    std::shared_ptr<backend::Pages> pages;
  };

  AddressRangeState(DeviceState& owner, std::size_t size) : device(owner), bytes(size) {}
  bool may_block() const noexcept override { return true; }

  /// How many bytes are mapped from the offset on, without a gap.
  std::size_t run_from(std::size_t offset) const {
    auto part = parts.upper_bound(offset);
    if (part == parts.begin()) return 0;
    std::size_t end = offset;
    for (--part; part != parts.end() && part->first <= end; ++part)
      end = std::max(end, part->first + part->second.bytes);
    return end - offset;
  }

  DeviceState& device;
  const std::size_t bytes;
  std::mutex mutex;
  /// By offset.
  std::map<std::size_t, Part> parts;
  /// Last, so that it goes before the pages.
  std::unique_ptr<backend::Reservation> reservation;
};

using namespace detail;

namespace {

backend::VirtualMemory& virtual_memory(DeviceState* state) {
  const DeviceState& device = usable(state);
  device.require_feature(Feature::virtual_memory, "mapping memory");
  return *device.driver->virtual_memory();
}

std::size_t rounded(DeviceState* device, std::size_t bytes, std::size_t most) {
  const std::size_t granularity = virtual_memory(device).granularity();
  most = most / granularity * granularity;
  if (bytes > most)
    fail(ErrorCode::limit_exceeded, bytes, " bytes were asked for, but ", device->label, " allows ", most, " in one");
  reclaim_if_pending(*device);
  return round_up(bytes, granularity);
}

/// As `with_room`, but an allocation also waits for pending releases, as a buffer's does.
template <class Call>
void with_all_room(DeviceState& device, const Call& call) {
  try {
    with_room(device, call);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    wait_for_guests(device);
    wait_for_all(device);
    with_room(device, call);
  }
}

}  // namespace

void Release::operator()(PhysicalMemoryState* memory) const noexcept { defer(memory); }

std::size_t Device::mapping_granularity(Location where) const {
  return enter(where, [&] { return virtual_memory(state_).granularity(); });
}

AddressRange Device::reserve_addresses(std::size_t bytes, Location where) const {
  return enter(where, [&] {
    const std::size_t size = rounded(state_, bytes, most_range_bytes);
    auto made = std::make_unique<AddressRangeState>(*state_, size);
    if (size != 0) with_room(*state_, [&] { return virtual_memory(state_).reserve(size, made->reservation); });
    std::shared_ptr<AddressRangeState> range(made.release(), &detail::defer<AddressRangeState>);
    if (size != 0) state_->owners.add(range->reservation->address(), size, range);
    return Access::make<AddressRange>(std::move(range));
  });
}

PhysicalMemory Device::allocate_physical(std::size_t bytes, Location where) const {
  return enter(where, [&] {
    const std::size_t size = rounded(state_, bytes, usable(state_).properties.limits.max_allocation_bytes);
    auto memory = std::make_unique<PhysicalMemoryState>(*state_, size);
    std::unique_ptr<backend::Pages> pages;
    if (size != 0) with_all_room(*state_, [&] { return virtual_memory(state_).allocate(size, pages); });
    memory->pages = std::move(pages);
    return Access::make<PhysicalMemory>(Owner<PhysicalMemoryState>(memory.release()));
  });
}

Device PhysicalMemory::device() const noexcept { return Device(state_ ? &state_->device : nullptr); }

std::size_t PhysicalMemory::size_bytes() const noexcept { return state_ ? state_->bytes : 0; }

Device AddressRange::device() const noexcept { return Device(state_ ? &state_->device : nullptr); }

std::size_t AddressRange::size_bytes() const noexcept { return state_ ? state_->bytes : 0; }

void AddressRange::map(std::size_t offset, const PhysicalMemory& memory, const MappingOptions& options,
                       Location where) const {
  enter(where, [&] {
    AddressRangeState& range = require(state_, "address range");
    const PhysicalMemoryState& part = require(Access::state(memory), "physical memory");
    range.device.require_own(&part.device, "physical memory");
    const auto refuse = [&](const auto&... reason) {
      fail(ErrorCode::invalid_argument, "a mapping of ", part.bytes, " bytes at offset ", offset, reason...);
    };
    if (const std::size_t granularity = virtual_memory(&range.device).granularity(); offset % granularity != 0)
      refuse(" must start at a multiple of ", granularity);
    if (offset > range.bytes || part.bytes > range.bytes - offset) refuse(" runs past the range's ", range.bytes);
    if (part.bytes == 0) return;

    const std::lock_guard lock(range.mutex);
    if (const auto after = range.parts.lower_bound(offset + part.bytes); after != range.parts.begin()) {
      const auto& [start, other] = *std::prev(after);
      if (start + other.bytes > offset) refuse(" overlaps the one at ", start, "; unmap that first");
    }
    with_room(range.device, [&] { return range.reservation->map(offset, part.bytes, *part.pages, options.read_only); });
    range.parts.emplace(offset, AddressRangeState::Part{part.bytes, part.pages});
  });
}

void AddressRange::unmap(std::size_t offset, Location where) const {
  enter(where, [&] {
    AddressRangeState& range = require(state_, "address range");
    wait_outside_capture(usable(&range.device));
    const std::lock_guard lock(range.mutex);
    const auto part = range.parts.find(offset);
    if (part == range.parts.end()) fail(ErrorCode::invalid_argument, "no mapping starts at offset ", offset);
    const std::unique_ptr<PhysicalMemoryState, Release> left(new PhysicalMemoryState(range.device, part->second.bytes));
    range.device.check(range.reservation->unmap(offset, left->bytes));
    left->pages = std::move(part->second.pages);
    range.parts.erase(part);
  });
}

View<std::byte> AddressRange::mapped_bytes(std::size_t offset, std::size_t count, std::size_t size,
                                           Location where) const {
  return enter(where, [&] {
    AddressRangeState& range = require(state_, "address range");
    const std::lock_guard lock(range.mutex);
    const std::size_t mapped = range.run_from(offset);
    if (offset > range.bytes)
      fail(ErrorCode::invalid_argument, "a view at offset ", offset, " starts past the range's ", range.bytes,
           " bytes");
    if (count == std::dynamic_extent) count = mapped / size;
    if (count > mapped / size) {
      fail(ErrorCode::invalid_argument, "a view of ", count, " elements of ", size, " bytes was asked for, but only ",
           mapped, " bytes are mapped from offset ", offset);
    }
    const backend::Address start = range.reservation ? range.reservation->address() + offset : 0;
    return View<std::byte>(Device(&range.device), std::bit_cast<std::byte*>(start), count * size);
  });
}

std::uint64_t detail::native_of(const PhysicalMemory& memory, const Asking& asking) {
  return enter(asking.where, [&] {
    const PhysicalMemoryState& state = require(Access::state(memory), "physical memory");
    return handle_of(state.device, state.pages.get(), asking);
  });
}

std::uint64_t detail::native_of(const AddressRange& range, const Asking& asking) {
  return enter(asking.where, [&] {
    const AddressRangeState& state = require(Access::state(range), "address range");
    return handle_of(state.device, state.reservation.get(), asking);
  });
}

}  // namespace gantry

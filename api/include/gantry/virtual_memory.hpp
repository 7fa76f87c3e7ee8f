#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <gantry/buffer.hpp>
#include <gantry/detail/handles.hpp>
#include <gantry/device.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>

namespace gantry {

/// Device memory with no address, not initialised. It lasts for as long as this does, or any mapping of it.
class GANTRY_API PhysicalMemory {
 public:
  PhysicalMemory() noexcept = default;

  explicit operator bool() const noexcept { return state_ != nullptr; }
  Device device() const noexcept;
  std::size_t size_bytes() const noexcept;

 private:
  friend struct detail::Access;

  detail::Owner<detail::PhysicalMemoryState> state_;
};

struct MappingOptions {
  /// A write is then a fault, or undefined on a device that cannot tell.
  bool read_only = false;
};

/// Device addresses with no memory of their own. Destroy it whenever you like, as a buffer; a graph that is given a
/// view of it keeps it.
class GANTRY_API AddressRange {
 public:
  AddressRange() noexcept = default;
  AddressRange(AddressRange&&) noexcept = default;
  AddressRange& operator=(AddressRange&&) noexcept = default;
  ~AddressRange() = default;

  explicit operator bool() const noexcept { return state_ != nullptr; }
  Device device() const noexcept;
  std::size_t size_bytes() const noexcept;

  /// Puts all of the memory at an offset in bytes, a multiple of `Device::mapping_granularity`, where there is none
  /// yet. It is ready on every stream, and may be mapped elsewhere too.
  void map(std::size_t offset, const PhysicalMemory& memory, const MappingOptions& options = {},
           Location where = Location::current()) const;
  /// Waits for the device's streams, and removes the mapping that starts there. No graph may use it later.
  void unmap(std::size_t offset, Location where = Location::current()) const;

  /// Elements from an offset in bytes, over any number of mappings. Throws if there is a gap. Without a count, it runs
  /// to the first gap.
  template <detail::Element T>
  View<T> view(std::size_t offset = 0, std::size_t count = std::dynamic_extent,
               Location where = Location::current()) const {
    return mapped_bytes(offset, count, sizeof(T), where).template as<T>(where);
  }

 private:
  friend struct detail::Access;

  View<std::byte> mapped_bytes(std::size_t offset, std::size_t count, std::size_t size, Location where) const;

  std::shared_ptr<detail::AddressRangeState> state_;
};

}  // namespace gantry

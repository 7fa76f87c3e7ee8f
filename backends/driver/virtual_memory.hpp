#pragma once

#include <bit>
#include <map>
#include <memory>

#include "backends/contract/virtual_memory.hpp"
#include "backends/driver/attributes.hpp"
#include "backends/driver/calls.hpp"

namespace gantry::driver {

template <class Vendor>
typename Vendor::PagesProperties pages_on(int device) noexcept {
  typename Vendor::PagesProperties properties{};
  properties.type = Vendor::allocation_pinned;
  properties.location = {Vendor::location_device, device};
  return properties;
}

template <class Vendor>
class Pages final : public backend::Pages {
 public:
  Pages(int device, Home<Vendor> context, std::size_t bytes) : context_(context) {
    const Housekeeping<Vendor> scope(context_);
    const auto properties = pages_on<Vendor>(device);
    check<Vendor>(Vendor::api.pages_create(&handle_, bytes, &properties, 0), "allocating physical memory");
    owned_.set(context_, [this] { return Vendor::api.pages_release(handle_); });
  }

  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override { return as_handle(handle_); }
  typename Vendor::Pages handle() const noexcept { return handle_; }

 private:
  Home<Vendor> context_;
  typename Vendor::Pages handle_{};
  Owned<Vendor> owned_;
};

template <class Vendor>
class Reservation final : public backend::Reservation {
 public:
  Reservation(int device, Home<Vendor> context, std::size_t bytes, std::size_t granularity)
      : device_(device), context_(context), bytes_(bytes) {
    const Housekeeping<Vendor> scope(context_);
    check<Vendor>(api.reserve(&start_, bytes, granularity, {}, 0), "reserving addresses");
    owned_.set(context_, [this] {
      for (const auto& [offset, mapped] : mappings_) static_cast<void>(api.unmap(at(offset), mapped));
      return api.unreserve(start_, bytes_);
    });
  }

  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override { return as_handle(start_); }
  backend::Address address() const noexcept override { return std::bit_cast<backend::Address>(start_); }

  Status map(std::size_t offset, std::size_t bytes, backend::Pages& pages, bool read_only) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      check<Vendor>(api.map(at(offset), bytes, 0, static_cast<Pages<Vendor>&>(pages).handle(), 0), "mapping memory");
      typename Vendor::Access access{};
      access.location = {Vendor::location_device, device_};
      access.flags = read_only ? Vendor::access_read : Vendor::access_read_write;
      const auto result = api.set_access(at(offset), bytes, &access, 1);
      if (result != Vendor::success) static_cast<void>(api.unmap(at(offset), bytes));
      check<Vendor>(result, "giving access to mapped memory");
      mappings_.emplace(offset, bytes);
    });
  }

  Status unmap(std::size_t offset, std::size_t bytes) noexcept override {
    const Housekeeping<Vendor> scope(context_);
    const auto result = api.unmap(at(offset), bytes);
    if (result == Vendor::success) mappings_.erase(offset);
    return status_of<Vendor>(result, "unmapping memory");
  }

 private:
  using Pointer = typename Vendor::DevicePointer;
  static constexpr auto& api = Vendor::api;

  Pointer at(std::size_t offset) const noexcept { return std::bit_cast<Pointer>(address() + offset); }

  int device_;
  Home<Vendor> context_;
  std::size_t bytes_;
  Pointer start_{};
  /// Sizes by offset.
  std::map<std::size_t, std::size_t> mappings_;
  Owned<Vendor> owned_;
};

template <class Vendor>
class VirtualMemory final : public backend::VirtualMemory {
 public:
  /// 0 if the device has none of this.
  static std::size_t granularity_of(int device) noexcept {
    const auto& api = Vendor::api;
    if (!has_all(api.granularity, api.reserve, api.unreserve, api.pages_create, api.pages_release, api.map, api.unmap,
                 api.set_access) ||
        !offers<Vendor>(device, Vendor::attributes.virtual_memory))
      return 0;
    const auto properties = pages_on<Vendor>(device);
    std::size_t bytes = 0;
    const auto result = api.granularity(&bytes, &properties, Vendor::granularity_minimum);
    return status_of<Vendor>(result, "asking for a feature").ok() ? bytes : 0;
  }

  VirtualMemory(int device, Home<Vendor> context, std::size_t granularity)
      : device_(device), context_(context), granularity_(granularity) {}

  std::size_t granularity() const noexcept override { return granularity_; }

  Status reserve(std::size_t bytes, std::unique_ptr<backend::Reservation>& reservation) noexcept override {
    return guarded(
        [&] { reservation = std::make_unique<Reservation<Vendor>>(device_, context_, bytes, granularity_); });
  }

  Status allocate(std::size_t bytes, std::unique_ptr<backend::Pages>& pages) noexcept override {
    return guarded([&] { pages = std::make_unique<Pages<Vendor>>(device_, context_, bytes); });
  }

 private:
  int device_;
  Home<Vendor> context_;
  std::size_t granularity_;
};

}  // namespace gantry::driver

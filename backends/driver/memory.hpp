#pragma once

#include <bit>
#include <memory>
#include <span>

#include "backends/contract/memory.hpp"
#include "backends/driver/calls.hpp"
#include "backends/driver/stream.hpp"

namespace gantry::driver {

template <class Vendor>
class Memory final : public backend::Memory {
 public:
  Memory(Home<Vendor> context, backend::Placement placement, std::size_t bytes) : context_(context) {
    using enum backend::Placement;
    const Housekeeping<Vendor> scope(context_);
    if (placement == device) {
      check<Vendor>(api.allocate(&device_, bytes), "allocating device memory");
    } else if (placement == managed || placement == managed_on_host) {
      const unsigned flags = placement == managed ? Vendor::attach_global : Vendor::attach_host;
      check<Vendor>(api.allocate_managed(&device_, bytes, flags), "allocating unified memory");
      host_ = std::bit_cast<void*>(device_);
    } else {
      const unsigned flags =
          Vendor::host_portable_and_mapped | (placement == pinned ? 0U : Vendor::host_write_combined);
      check<Vendor>(api.allocate_host(&host_, bytes, flags), "allocating pinned memory");
      unpin_ = api.free_host;
      // Addresses are unified, so plain pinned memory has the same one on both sides.
      device_ = std::bit_cast<typename Vendor::Pointer>(host_);
      if (placement == write_combined) find_address();
    }
    own();
  }

  /// Registers the program's own memory.
  Memory(Home<Vendor> context, std::span<std::byte> range)
      : context_(context), host_(range.data()), unpin_(api.unregister_host) {
    const Housekeeping<Vendor> scope(context_);
    check<Vendor>(api.register_host(host_, range.size(), Vendor::register_portable_and_mapped),
                  "registering host memory");
    find_address();
    own();
  }

  backend::Address address() const noexcept override { return std::bit_cast<backend::Address>(device_); }
  std::byte* host_pointer() const noexcept override { return static_cast<std::byte*>(host_); }

 private:
  static constexpr auto& api = Vendor::api;

  void own() {
    owned_.set(context_, [this] { return unpin_ != nullptr ? unpin_(host_) : api.free(device_); });
  }

  void find_address() {
    const auto result = api.mapped_address(&device_, host_, 0);
    if (result != Vendor::success) static_cast<void>(unpin_(host_));
    check<Vendor>(result, "mapping host memory");
  }

  Home<Vendor> context_;
  typename Vendor::Pointer device_{};
  void* host_ = nullptr;
  /// Null if the memory is freed by its device address.
  typename Vendor::Result (*unpin_)(void*) = nullptr;
  Owned<Vendor> owned_;
};

template <class Vendor>
class HostRegistration final : public backend::HostRegistration {
 public:
  explicit HostRegistration(Home<Vendor> context) : context_(context) {}

  Status pin(std::span<std::byte> range, std::unique_ptr<backend::Memory>& memory) noexcept override {
    return guarded([&] { memory = std::make_unique<Memory<Vendor>>(context_, range); });
  }

 private:
  Home<Vendor> context_;
};

template <class Vendor>
class ManagedMemory final : public backend::ManagedMemory {
 public:
  explicit ManagedMemory(Home<Vendor> context) : context_(context) {}

  Status advise(backend::Address start, std::size_t bytes, Advice advice,
                backend::Residence residence) noexcept override {
    const auto index = static_cast<std::size_t>(advice);
    if (index >= Vendor::advice.size()) return {};
    const Housekeeping<Vendor> scope(context_);
    return hint(api.advise(std::bit_cast<Pointer>(start), bytes, Vendor::advice[index], handle_of(residence)),
                "giving advice on memory");
  }

  Status prefetch(backend::Stream& stream, backend::Address start, std::size_t bytes,
                  backend::Residence residence) noexcept override {
    const Housekeeping<Vendor> scope(context_);
    return hint(api.prefetch(std::bit_cast<Pointer>(start), bytes, handle_of(residence), handle_of(stream)),
                "a prefetch");
  }

  Status attach(backend::Stream& stream, backend::Address start, Attachment attachment) noexcept override {
    const Housekeeping<Vendor> scope(context_);
    return status_of<Vendor>(Vendor::attach(handle_of(stream), start, attachment), "attaching memory");
  }

 private:
  using Pointer = typename Vendor::Pointer;
  static constexpr auto& api = Vendor::api;

  static auto handle_of(backend::Stream& stream) noexcept { return static_cast<Stream<Vendor>&>(stream).handle(); }

  static int handle_of(backend::Residence residence) noexcept {
    int handle = Vendor::host_as_device;
    if (residence) static_cast<void>(api.device_get(&handle, *residence));
    return handle;
  }

  /// Drivers refuse a hint for memory that is not managed, and for a device that cannot move pages on demand.
  static Status hint(typename Vendor::Result result, std::string_view doing) noexcept {
    Status status = status_of<Vendor>(result, doing);
    const bool is_useless = !status.ok() && (status.failure().code == ErrorCode::invalid_argument ||
                                             status.failure().code == ErrorCode::unsupported);
    return is_useless || result == Vendor::invalid_device ? Status() : std::move(status);
  }

  Home<Vendor> context_;
};

}  // namespace gantry::driver

#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <utility>

#include "backends/contract/memory.hpp"
#include "backends/driver/attributes.hpp"
#include "backends/driver/calls.hpp"
#include "backends/driver/native_stream.hpp"

namespace gantry::driver {

/// The driver's pool, with a stream for nothing but its allocations and frees. The core frees only what no stream uses,
/// so that stream never has to wait, and its memory is ready everywhere, also during a capture.
template <class Vendor>
class NativePool {
 public:
  using Handle = typename Vendor::Pool;

  /// Borrows the handle; if that is null, it makes a pool.
  NativePool(int device, Home<Vendor> context, Handle handle)
      : device_(device), context_(context), handle_(handle), is_owned_(handle == nullptr) {
    const Housekeeping<Vendor> scope(context_);
    stream_ = create_stream<Vendor>(0);
    owned_.set(context_, [this] {
      static_cast<void>(api.stream_synchronize(stream_));
      static_cast<void>(api.stream_destroy(stream_));
      if (is_owned_ && handle_ != nullptr) static_cast<void>(api.pool_destroy(handle_));
    });
    typename Vendor::PoolProperties properties{};
    properties.allocType = Vendor::allocation_pinned;
    properties.location = {Vendor::location_device, device};
    if (is_owned_) check<Vendor>(api.pool_create(&handle_, &properties), "opening a pool of the driver's");
  }

  static Handle default_of(int device, Home<Vendor> context) {
    const Housekeeping<Vendor> scope(context);
    Handle handle{};
    check<Vendor>(api.default_pool(&handle, device), "opening a pool of the driver's");
    return handle;
  }

  Handle handle() const noexcept { return handle_; }
  Home<Vendor> context() const noexcept { return context_; }

  void take_over() {
    if (handle_ == default_of(device_, context_))
      backend::fail(ErrorCode::invalid_argument, "the device's default pool cannot be adopted; borrow it");
    is_owned_ = true;
  }

  typename Vendor::Pointer allocate(std::size_t bytes) const {
    const Housekeeping<Vendor> scope(context_);
    typename Vendor::Pointer start{};
    check<Vendor>(api.pool_allocate(&start, bytes, handle_, stream_), "allocating from a pool of the driver's");
    const auto result = api.stream_synchronize(stream_);
    if (result != Vendor::success) free(start);
    check<Vendor>(result, "waiting for an allocation");
    return start;
  }

  void free(typename Vendor::Pointer start) const noexcept {
    const Housekeeping<Vendor> scope(context_);
    static_cast<void>(api.free_in_order(start, stream_));
  }

  /// Calls the function with the pool and the arguments, once the driver has seen every free.
  template <class Function, class... Arguments>
  Status call(std::string_view doing, Function function, Arguments... arguments) const noexcept {
    const Housekeeping<Vendor> scope(context_);
    const auto result = api.stream_synchronize(stream_);
    return status_of<Vendor>(result == Vendor::success ? function(handle_, arguments...) : result, doing);
  }

 private:
  static constexpr auto& api = Vendor::api;

  int device_;
  Home<Vendor> context_;
  Handle handle_;
  bool is_owned_;
  typename Vendor::Stream stream_{};
  Owned<Vendor> owned_;
};

template <class Vendor>
class PooledMemory final : public backend::Memory {
 public:
  PooledMemory(std::shared_ptr<const NativePool<Vendor>> pool, std::size_t bytes)
      : pool_(std::move(pool)), start_(pool_->allocate(bytes)) {
    owned_.set(pool_->context(), [this] { pool_->free(start_); });
  }

  backend::Address address() const noexcept override { return std::bit_cast<backend::Address>(start_); }
  std::byte* host_pointer() const noexcept override { return nullptr; }

 private:
  std::shared_ptr<const NativePool<Vendor>> pool_;
  typename Vendor::Pointer start_;
  Owned<Vendor> owned_;
};

template <class Vendor>
class DriverPool final : public backend::DriverPool {
 public:
  DriverPool(int device, Home<Vendor> context, typename Vendor::Pool handle)
      : pool_(std::make_shared<NativePool<Vendor>>(device, context, handle)) {}

  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override { return as_handle(pool_->handle()); }
  Status take_over() noexcept override {
    return guarded([&] { pool_->take_over(); });
  }

  Status allocate(std::size_t bytes, std::unique_ptr<backend::Memory>& memory) noexcept override {
    return guarded([&] { memory = std::make_unique<PooledMemory<Vendor>>(pool_, bytes); });
  }

  // A flag is an `int`, and so the first half of the value.
  static_assert(std::endian::native == std::endian::little);

  Status read(backend::PoolAttribute attribute, std::uint64_t& value) noexcept override {
    value = 0;
    return pool_->call("reading a pool's attribute", api.pool_get_attribute, native(attribute), &value);
  }

  Status write(backend::PoolAttribute attribute, std::uint64_t value) noexcept override {
    return pool_->call("setting a pool's attribute", api.pool_set_attribute, native(attribute), &value);
  }

  Status trim(std::size_t keep_bytes) noexcept override {
    return pool_->call("trimming a pool", api.pool_trim, keep_bytes);
  }

 private:
  static constexpr auto& api = Vendor::api;

  static auto native(backend::PoolAttribute attribute) noexcept {
    return Vendor::pool_attributes[static_cast<std::size_t>(attribute)];
  }

  std::shared_ptr<NativePool<Vendor>> pool_;
};

template <class Vendor>
class DriverPools final : public backend::DriverPools {
 public:
  static bool is_offered(int device) noexcept {
    const auto& api = Vendor::api;
    return has_all(api.default_pool, api.pool_create, api.pool_destroy, api.pool_allocate, api.free_in_order,
                   api.pool_get_attribute, api.pool_set_attribute, api.pool_trim) &&
           offers<Vendor>(device, Vendor::attributes.memory_pools);
  }

  DriverPools(int device, Home<Vendor> context) : device_(device), context_(context) {}

  Status open_pool(bool is_default, std::unique_ptr<backend::DriverPool>& pool) noexcept override {
    return guarded([&] {
      const auto handle = is_default ? NativePool<Vendor>::default_of(device_, context_) : nullptr;
      pool = std::make_unique<DriverPool<Vendor>>(device_, context_, handle);
    });
  }

 private:
  int device_;
  Home<Vendor> context_;
};

}  // namespace gantry::driver

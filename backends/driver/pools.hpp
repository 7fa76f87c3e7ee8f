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
  NativePool(int device, typename Vendor::Context context, bool is_default)
      : context_(context), is_default_(is_default) {
    const Housekeeping<Vendor> scope(context_);
    typename Vendor::PoolProperties properties{};
    properties.allocType = Vendor::allocation_pinned;
    properties.location = {Vendor::location_device, device};
    stream_ = create_stream<Vendor>(0);
    const auto result = is_default ? api.default_pool(&handle_, device) : api.pool_create(&handle_, &properties);
    if (result != Vendor::success) static_cast<void>(api.stream_destroy(stream_));
    check<Vendor>(result, "opening a pool of the driver's");
  }
  NativePool(const NativePool&) = delete;
  NativePool& operator=(const NativePool&) = delete;
  ~NativePool() {
    const Housekeeping<Vendor> scope(context_);
    static_cast<void>(api.stream_synchronize(stream_));
    static_cast<void>(api.stream_destroy(stream_));
    if (!is_default_) static_cast<void>(api.pool_destroy(handle_));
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

  typename Vendor::Context context_;
  bool is_default_;
  typename Vendor::Stream stream_{};
  typename Vendor::Pool handle_{};
};

template <class Vendor>
class PooledMemory final : public backend::Memory {
 public:
  PooledMemory(std::shared_ptr<const NativePool<Vendor>> pool, std::size_t bytes)
      : pool_(std::move(pool)), start_(pool_->allocate(bytes)) {}
  ~PooledMemory() override { pool_->free(start_); }

  backend::Address address() const noexcept override { return std::bit_cast<backend::Address>(start_); }
  std::byte* host_pointer() const noexcept override { return nullptr; }

 private:
  std::shared_ptr<const NativePool<Vendor>> pool_;
  typename Vendor::Pointer start_;
};

template <class Vendor>
class DriverPool final : public backend::DriverPool {
 public:
  DriverPool(int device, typename Vendor::Context context, bool is_default)
      : pool_(std::make_shared<NativePool<Vendor>>(device, context, is_default)) {}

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

  std::shared_ptr<const NativePool<Vendor>> pool_;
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

  DriverPools(int device, typename Vendor::Context context) : device_(device), context_(context) {}

  Status open_pool(bool is_default, std::unique_ptr<backend::DriverPool>& pool) noexcept override {
    return guarded([&] { pool = std::make_unique<DriverPool<Vendor>>(device_, context_, is_default); });
  }

 private:
  int device_;
  typename Vendor::Context context_;
};

}  // namespace gantry::driver

#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <gantry/properties.hpp>

#include "backends/contract/module.hpp"
#include "backends/driver/calls.hpp"

namespace gantry::driver {

template <class Vendor>
class Kernel : public backend::Kernel {
 public:
  using Function = typename Vendor::Function;

  /// `loaded` is the function in the current context; `launchable` is what launches take, which may be the same.
  /// `declared` has all that only the vendor can tell.
  Kernel(typename Vendor::Context context, Function loaded, Function launchable, backend::KernelInfo declared,
         const DeviceProperties& device)
      : handle_(launchable),
        loaded_(loaded),
        info_(std::move(declared)),
        context_(context),
        is_from_ptx_(device.compute_capability.major != 0) {
    const DeviceLimits& limits = device.limits;
    info_.max_block_threads = attribute(loaded, Vendor::function_max_threads);
    info_.static_shared_bytes = attribute(loaded, Vendor::function_static_shared);
    info_.suggested_block_threads = suggest_block();
    // Raised once and for all. Setting it for each launch would race with other threads' launches of the kernel.
    const auto most =
        static_cast<int>(limits.max_shared_bytes - std::min(info_.static_shared_bytes, limits.max_shared_bytes));
    check<Vendor>(Vendor::allow_shared(loaded, most), "raising a kernel's shared memory limit");
  }

  const backend::KernelInfo& info() const noexcept override { return info_; }
  Function handle() const noexcept { return handle_; }
  /// Whether a launch depends on the current context.
  bool needs_scope() const noexcept { return handle_ == loaded_ && !Vendor::handles_give_context(); }
  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override { return as_handle(loaded_); }

  Status describe(KernelAttributes& attributes) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      attributes.registers = attribute(loaded_, Vendor::function_registers);
      attributes.local_bytes = attribute(loaded_, Vendor::function_local);
      // ROCm makes up the rest.
      if (!is_from_ptx_) return;
      const auto version = [&](auto which) {
        const auto number = static_cast<int>(attribute(loaded_, which));
        return ComputeCapability{number / 10, number % 10};
      };
      attributes.constant_bytes = attribute(loaded_, Vendor::function_constant);
      attributes.ptx_version = version(Vendor::function_ptx_version);
      attributes.binary_version = version(Vendor::function_binary_version);
    });
  }

  Status active_blocks(std::uint32_t threads, std::size_t shared_bytes, std::uint32_t& blocks) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      blocks = static_cast<std::uint32_t>(count_blocks(static_cast<int>(threads), shared_bytes));
    });
  }

  Status prefer_cache(CachePreference preference) noexcept override {
    const Housekeeping<Vendor> scope(context_);
    return status_of<Vendor>(Vendor::prefer_cache(loaded_, preference), "setting a kernel's cache preference");
  }

  static std::uint32_t attribute(Function function, auto which) {
    int value = 0;
    check<Vendor>(Vendor::api.function_get_attribute(&value, which, function), "reading a kernel's attributes");
    return static_cast<std::uint32_t>(value);
  }

 private:
  int count_blocks(int threads, std::size_t shared_bytes) const {
    int blocks = 0;
    check<Vendor>(Vendor::api.occupancy_blocks(&blocks, loaded_, threads, shared_bytes),
                  "reading a kernel's occupancy");
    return blocks;
  }

  /// The size with the most resident threads. Among equals, a middling one, which leaves the shortest tail.
  std::uint32_t suggest_block() const {
    std::uint32_t best = std::min(info_.max_block_threads, 32U);
    int most_resident = 0;
    for (const int threads : {256, 128, 512, 64, 1024}) {
      if (static_cast<std::uint32_t>(threads) > info_.max_block_threads) continue;
      const int blocks = count_blocks(threads, 0);
      if (blocks * threads <= most_resident) continue;
      most_resident = blocks * threads;
      best = static_cast<std::uint32_t>(threads);
    }
    return best;
  }

  Function handle_;
  Function loaded_;
  backend::KernelInfo info_;
  typename Vendor::Context context_;
  bool is_from_ptx_;
};

}  // namespace gantry::driver

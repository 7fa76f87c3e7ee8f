#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "backends/contract/contexts.hpp"
#include "backends/driver/calls.hpp"

namespace gantry::driver {

// Both drivers number these alike.
/// By `WaitMode`.
constexpr std::array scheduling_flags{0U, 1U, 2U, 4U};
constexpr unsigned scheduling_mask = 7;
/// It is always on, and reported or not by driver.
constexpr unsigned maps_host_flag = 8;

inline unsigned flags_of(const ContextOptions& options) {
  if ((options.native_flags & scheduling_mask) != 0)
    backend::fail(ErrorCode::invalid_argument, "a context's scheduling is an option of its own, and no native flag");
  return scheduling_flags.at(static_cast<std::size_t>(options.scheduling)) | options.native_flags;
}

inline ContextOptions options_of(unsigned flags) noexcept {
  const auto* found = std::ranges::find(scheduling_flags, flags & scheduling_mask);
  return {
      found != scheduling_flags.end() ? static_cast<WaitMode>(found - scheduling_flags.begin()) : WaitMode::automatic,
      flags & ~(scheduling_mask | maps_host_flag)};
}

template <class Vendor>
class PrimaryContexts final : public backend::PrimaryContexts {
 public:
  explicit PrimaryContexts(const std::vector<int>& devices) : devices_(devices) {}

  Status read_state(std::size_t index, PrimaryContextState& state) noexcept override {
    unsigned flags = 0;
    const auto result = Vendor::read_primary(devices_[index], flags, state.active);
    state.options = options_of(flags);
    return status_of<Vendor>(result, "reading a primary context's state");
  }

  Status set_options(std::size_t index, const ContextOptions& options) noexcept override {
    return guarded([&] {
      check<Vendor>(Vendor::write_primary(devices_[index], flags_of(options)), "setting a primary context's flags");
    });
  }

  Status reset(std::size_t index) noexcept override {
    return status_of<Vendor>(Vendor::reset_primary(devices_[index]), "resetting a primary context");
  }

  Status find_current(backend::CurrentContext& current) noexcept override {
    return guarded([&] {
      const auto context = Vendor::current();
      if (!context) return;
      const int device = Vendor::device_of(*context);
      current = {Vendor::handle_of(*context),
                 static_cast<std::size_t>(std::ranges::find(devices_, device) - devices_.begin()),
                 Vendor::is_primary(device, *context)};
    });
  }

 private:
  const std::vector<int>& devices_;
};

template <class Vendor>
class ContextControl final : public backend::ContextControl {
 public:
  explicit ContextControl(typename Vendor::Context context) : context_(context) {}

  Status activate() noexcept override {
    return status_of<Vendor>(api.context_activate(context_), "making a context current");
  }

  Status push(std::uint64_t& previous) noexcept override {
    return status_of<Vendor>(Vendor::push(context_, previous), "making a context current");
  }

  void pop(std::uint64_t previous) noexcept override { Vendor::pop(previous); }

  void run_within(const std::function<void()>& body) noexcept override {
    const Relaxed<Vendor> relaxed;
    // Even if it is current, since the body may make another one so.
    std::uint64_t previous = 0;
    const bool is_pushed = push(previous).ok();
    body();
    if (is_pushed) pop(previous);
  }

  Status read_options(ContextOptions& options) noexcept override {
    const Housekeeping<Vendor> scope(context_);
    unsigned flags = 0;
    const auto result = api.context_flags(&flags);
    options = options_of(flags);
    return status_of<Vendor>(result, "reading a context's flags");
  }

  Status read_limit(Limit which, std::size_t& value) noexcept override {
    return with_limit(which, "reading a limit", [&](auto native) { return api.get_limit(&value, native); });
  }

  Status write_limit(Limit which, std::size_t value) noexcept override {
    return with_limit(which, "setting a limit", [&](auto native) { return api.set_limit(native, value); });
  }

  Status read_cache(CachePreference& preference) noexcept override {
    const Housekeeping<Vendor> scope(context_);
    auto native = Vendor::cache_preferences.front();
    const auto result = api.get_cache(&native);
    preference = static_cast<CachePreference>(std::ranges::find(Vendor::cache_preferences, native) -
                                              Vendor::cache_preferences.begin());
    return hint(result, "reading the cache preference");
  }

  Status write_cache(CachePreference preference) noexcept override {
    const auto index = static_cast<std::size_t>(preference);
    if (index >= Vendor::cache_preferences.size())
      return Status({ErrorCode::invalid_argument, "there is no such cache preference"});
    const Housekeeping<Vendor> scope(context_);
    return hint(api.set_cache(Vendor::cache_preferences[index]), "setting the cache preference");
  }

 private:
  static constexpr auto& api = Vendor::api;

  template <class Call>
  Status with_limit(Limit which, std::string_view doing, const Call& call) const noexcept {
    const auto index = static_cast<std::size_t>(which);
    const Housekeeping<Vendor> scope(context_);
    const auto result = index < Vendor::limits.size() ? call(Vendor::limits[index]) : Vendor::no_such_limit;
    Status status = status_of<Vendor>(result, doing);
    if (result == Vendor::no_such_limit) status.failure().code = ErrorCode::unsupported;
    return status;
  }

  static Status hint(typename Vendor::Result result, std::string_view doing) noexcept {
    Status status = status_of<Vendor>(result, doing);
    return !status.ok() && status.failure().code == ErrorCode::unsupported ? Status() : std::move(status);
  }

  typename Vendor::Context context_;
};

}  // namespace gantry::driver

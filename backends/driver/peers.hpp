#pragma once

#include <mutex>
#include <set>

#include "backends/contract/device.hpp"
#include "backends/driver/calls.hpp"

namespace gantry::driver {

template <class Vendor>
class Peers final : public backend::Peers {
 public:
  static bool is_offered() noexcept { return has_all(api.can_access_peer, api.enable_peer, api.disable_peer); }

  Peers(int device, typename Vendor::Context context) : device_(device), context_(context) {}

  Status can_access(int peer, bool& can) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      int answer = 0;
      check<Vendor>(api.can_access_peer(&answer, device_, handle_of(peer)), "asking for access to a peer");
      can = answer != 0;
    });
  }

  Status set_access(int peer, bool enabled) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      // The peer is open, and so keeps it.
      const typename Vendor::Context other = Vendor::open(handle_of(peer));
      Vendor::close(handle_of(peer), other, Tenure::primary);
      const std::lock_guard lock(mutex_);
      if (enabled) {
        const auto result = api.enable_peer(other, 0);
        Status status = status_of<Vendor>(result, "enabling access to a peer");
        if (status.ok()) enabled_here_.insert(peer);
        if (!status.ok() && result != Vendor::peer_is_enabled) throw backend::Failure(std::move(status.failure()));
      } else if (enabled_here_.contains(peer)) {
        check<Vendor>(api.disable_peer(other), "disabling access to a peer");
        enabled_here_.erase(peer);
      }
    });
  }

 private:
  static constexpr auto& api = Vendor::api;

  static int handle_of(int index) {
    int handle = 0;
    check<Vendor>(api.device_get(&handle, index), "finding a peer");
    return handle;
  }

  int device_;
  typename Vendor::Context context_;
  std::mutex mutex_;
  /// Access that other code had enabled first is that code's to disable.
  std::set<int> enabled_here_;
};

}  // namespace gantry::driver

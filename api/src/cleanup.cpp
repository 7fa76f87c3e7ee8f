#include "api/src/cleanup.hpp"

#include <gantry/device.hpp>

#include "api/src/callback.hpp"
#include "api/src/reclaim.hpp"

namespace gantry {

using namespace detail;

namespace {

void run(DeviceState& device, Cleanup cleanup) noexcept {
  if (device.is_ending()) return;
  const auto body = [&] {
    // The call that reclaims may hold locks, so the rules of a callback apply.
    const bool was_in_callback = std::exchange(in_host_callback, true);
    invoke_and_log("a deferred clean-up", cleanup.invoke, cleanup.closure.get());
    cleanup.closure.reset();
    in_host_callback = was_in_callback;
  };
  if (backend::ContextControl* control = device.driver->context_control()) {
    control->run_within(std::ref(body));
  } else {
    body();
  }
}

struct PendingCleanup final : Deferred {
  PendingCleanup(DeviceState& owner, Cleanup given, bool is_blocking)
      : device(owner), cleanup(std::move(given)), blocks(is_blocking) {}
  ~PendingCleanup() override {
    if (blocks && !device.is_ending()) {
      device.due_cleanups.add(std::move(cleanup));
    } else {
      run(device, std::move(cleanup));
    }
  }

  DeviceState& device;
  Cleanup cleanup;
  bool blocks;
};

}  // namespace

void detail::run_due_cleanups(DeviceState& device) {
  if (!device.due_cleanups.any()) return;
  unless_any_capture(device, [&] {
    for (Cleanup& cleanup : device.due_cleanups.take()) run(device, std::move(cleanup));
  });
}

void Device::defer_untyped(std::shared_ptr<void> cleanup, void (*invoke)(void*), const CleanupOptions& options) const {
  DeviceState& device = require(state_, "device");
  if (is_running()) detail::defer(new PendingCleanup(device, {std::move(cleanup), invoke}, options.blocking));
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): if exit has just begun, nothing is freed any more.

void Device::reclaim(Location where) const {
  enter(where, [&] {
    DeviceState& device = usable(state_);
    wait_outside_capture(device);
    wait_for_guests(device);
    give_back_all(device);
  });
}

}  // namespace gantry

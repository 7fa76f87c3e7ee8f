#include "profiler/collection/draining.hpp"

#include <algorithm>
#include <chrono>

#include "api/src/stream_state.hpp"
#include "backends/contract/waiting.hpp"

namespace gantry::profiler {
namespace {

using namespace detail;

/// Work that is pending at exit may be held by a callback or a semaphore that nothing will release.
constexpr std::chrono::seconds longest_wait_at_exit{5};

void wait_at_exit(DeviceState& device) {
  if (in_host_callback) fail(ErrorCode::invalid_state, "the process exited in a host callback");
  const auto streams = device.ledger.streams();
  for (const auto& stream : streams) stream->timeline().awaited = stream->timeline().latest();
  const auto is_done = [](const std::shared_ptr<StreamState>& stream) {
    // The program may have destroyed a handle that it knows.
    if (stream->timeline().external || stream->is_out_of_reach() || stream->capture()) return true;
    stream->advance();
    return stream->timeline().has_passed(stream->timeline().awaited);
  };
  const auto deadline = std::chrono::steady_clock::now() + longest_wait_at_exit;
  backend::poll(WaitMode::automatic, [&] {
    if (std::chrono::steady_clock::now() > deadline)
      fail(ErrorCode::invalid_state, "work was still pending ", longest_wait_at_exit.count(), " s into the exit");
    return std::ranges::all_of(streams, is_done);
  });
  // For other code's streams.
  device.captures.unless_capturing([&] { device.check(device.driver->synchronize()); });
}

}  // namespace

bool is_usable(DeviceState& device) noexcept {
  return backend::guarded([&] { device.require_healthy(); }).ok() && device.driver->is_intact();
}

std::optional<Error> drain(DeviceState& device) noexcept {
  const backend::Status status = backend::guarded([&] {
    if (!device.driver->is_intact()) return;
    device.is_exiting ? wait_at_exit(usable(&device)) : wait_for_all(usable(&device));
  });
  if (status.ok()) return std::nullopt;
  return Error(std::move(status.failure()));
}

std::optional<Error> drain_unless_ending(DeviceState& device) noexcept {
  const std::lock_guard lock(device.ending);
  return device.is_ending() || device.is_stopped() ? std::nullopt : drain(device);
}

}  // namespace gantry::profiler

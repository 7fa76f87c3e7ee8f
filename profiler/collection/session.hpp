#pragma once

#include <functional>
#include <memory>

#include <gantry/profiler.hpp>

#include "api/src/device_state.hpp"

namespace gantry::profiler {

class TraceSession;

/// One profile while it is being collected. Thread-safe.
class Session : public backend::Object {
 public:
  /// For each device that is open at its start, or is opened later; perhaps twice. The first kind has been waited for.
  virtual void attach(detail::DeviceState& device) = 0;
  /// The device is about to end or stop. It may never have been attached.
  virtual void detach(detail::DeviceState& device) noexcept = 0;
  /// Once, after which the other calls do nothing. It waits for the devices, and throws what has failed.
  virtual Profile finish() = 0;

  virtual bool wants(const detail::DeviceState& device) const = 0;
  /// Whether a device has been attached, or has failed to be.
  virtual bool has_begun() const = 0;
  virtual bool wants_line_info() const noexcept { return false; }
  virtual TraceSession* as_trace() noexcept { return nullptr; }
};

/// Which device a measurement or a sampling takes: that one, else the first with that id, else the first that it can.
struct Target {
  detail::DeviceState* device = nullptr;
  std::string id{};
};

// These refuse bad options.
std::shared_ptr<Session> make_session(const TraceOptions& options, const Target& target = {});
std::shared_ptr<Session> make_session(const MetricsOptions& options, const Target& target);
std::shared_ptr<Session> make_session(const SampleOptions& options, const Target& target);

}  // namespace gantry::profiler

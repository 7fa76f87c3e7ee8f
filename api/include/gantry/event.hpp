#pragma once

#include <chrono>
#include <optional>

#include <gantry/detail/handles.hpp>
#include <gantry/device.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>
#include <gantry/policies.hpp>
#include <gantry/sharing.hpp>

namespace gantry {

/// A point in a stream, set by `StreamRef::record`. One that was never recorded is complete.
class GANTRY_API Event {
 public:
  Event() noexcept = default;

  explicit operator bool() const noexcept { return state_ != nullptr; }
  Device device() const noexcept;

  /// Whether the work before the latest record is done. Does not wait.
  [[nodiscard]] bool query(Location where = Location::current()) const;
  void synchronize(std::optional<WaitMode> mode = {}, Location where = Location::current()) const;
  /// Device time from `start` to this event, negative if this came first. Waits for both.
  std::chrono::nanoseconds elapsed_since(const Event& start, Location where = Location::current()) const;

  /// For `Device::open_shared` in another process, for as long as this event lives. It must have been created as
  /// `shareable`.
  EventHandle share(Location where = Location::current()) const;

 private:
  friend struct detail::Access;

  detail::Owner<detail::EventState> state_;
};

}  // namespace gantry

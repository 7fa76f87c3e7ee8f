#pragma once

#include <cstddef>

#include <gantry/detail/handles.hpp>
#include <gantry/device.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>
#include <gantry/memory.hpp>

namespace gantry {

/// A pool of the driver's own, for `AllocationOptions::driver_pool`. It is slower than Gantry's, but other code in the
/// process can draw on the same cache.
class GANTRY_API DriverPool {
 public:
  DriverPool() noexcept = default;

  explicit operator bool() const noexcept { return state_ != nullptr; }
  Device device() const noexcept;

  /// As the driver counts: a destroyed buffer is in use until Gantry has seen the streams pass it.
  PoolStatistics statistics(Location where = Location::current()) const;
  void reset_peaks(Location where = Location::current()) const;
  DriverPoolOptions options(Location where = Location::current()) const;
  void set_options(const DriverPoolOptions& options, Location where = Location::current()) const;
  /// Frees cached memory, while that leaves at least `kept_bytes`.
  void trim(std::size_t kept_bytes = 0, Location where = Location::current()) const;

 private:
  friend struct detail::Access;

  detail::Owner<detail::DriverPoolState> state_;
};

}  // namespace gantry

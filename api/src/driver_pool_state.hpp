#pragma once

#include <memory>

#include "api/src/device_state.hpp"

namespace gantry::detail {

struct DriverPoolState : Deferred {
  explicit DriverPoolState(DeviceState& owner) : device(owner) {}
  bool may_block() const noexcept override { return true; }

  DeviceState& device;
  std::unique_ptr<backend::DriverPool> pool;
};

}  // namespace gantry::detail

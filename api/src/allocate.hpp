#pragma once

#include <cstddef>

#include <gantry/detail/memory.hpp>

#include "api/src/device_state.hpp"
#include "api/src/ledger.hpp"

namespace gantry::detail {

/// A block of at least `bytes`, which is not 0: cached, else reclaimed, else new. It is ready on every stream, or
/// in order on the given one.
Block* allocate_block(DeviceState& device, Pool pool, std::size_t bytes, Timeline* ordered_on = nullptr);

Allocation allocate(DeviceState& device, Pool pool, std::size_t count, std::size_t size,
                    Timeline* ordered_on = nullptr);

}  // namespace gantry::detail

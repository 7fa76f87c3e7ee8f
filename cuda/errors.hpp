#pragma once

namespace gantry::cuda {

/// From now on, failures carry the driver's explanation, if it is new enough to give any.
void listen_to_the_driver() noexcept;

}  // namespace gantry::cuda

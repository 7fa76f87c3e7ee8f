#pragma once

#include <gantry/gantry.hpp>

#include "bench/result.hpp"

// Each times one kind of work, beside a baseline where the machine has one, and throws if a result is wrong.
namespace bench {

Results measure_launching(gantry::Device device);
Results measure_waiting(gantry::Device device);
Results measure_allocating(gantry::Device device);
Results measure_pageable(gantry::Device device);
Results measure_pinned(gantry::Device device);
Results measure_overlapping(gantry::Device device);
Results measure_replaying(gantry::Device device);
Results measure_updating(gantry::Device device);
Results measure_borrowing(gantry::Device device);
Results measure_kernels(gantry::Device device);
Results measure_resampling(gantry::Device device);
Results measure_loading(gantry::Device device);
Results measure_starting(gantry::Device device);
Results measure_tracing(gantry::Device device);

inline bool is_software(gantry::Device device) { return device.properties().kind == gantry::DeviceKind::software; }

/// A software device gets fewer.
inline int rounds_on(gantry::Device device, int rounds) { return is_software(device) ? 1 + rounds / 50 : rounds; }

}  // namespace bench

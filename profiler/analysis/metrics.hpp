#pragma once

#include <string>
#include <vector>

#include <gantry/profiler/metrics.hpp>

#include "backends/contract/profiling.hpp"

namespace gantry::profiler {

/// What to ask the backend for: the metrics, each once, and the duration.
std::vector<std::string> counters_for(const MetricsOptions& options);

/// The records are of those.
Metrics to_metrics(const backend::CounterRecords& records, const MetricsOptions& options, const std::string& device);

}  // namespace gantry::profiler

#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <gantry/profiler/samples.hpp>

#include "backends/contract/profiling.hpp"

namespace gantry::profiler {

/// Adds what the modules, nvdisasm and the source files tell of each sampled function, and notes what they do not.
Samples to_samples(const backend::SampleRecords& records, const SampleOptions& options, const std::string& device);

/// Counts an instruction's samples in the row, but not as its own.
void add_counts(SampleRow& row, std::span<const std::uint64_t> counts, std::span<const StallReason> reasons);

}  // namespace gantry::profiler

#pragma once

#include <gantry/profiler.hpp>

// A result may have been read from a file, or changed by the program. These refuse one that cannot be followed.
namespace gantry::profiler {

void validate(const Trace& trace);
void validate(const Metrics& metrics);
void validate(const Samples& samples);

}  // namespace gantry::profiler

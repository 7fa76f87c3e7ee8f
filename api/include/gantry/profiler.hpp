#pragma once

// The built-in profiler. <gantry/gantry.hpp> leaves it out, so that only its users pay for compiling it.
// A process has one profile at a time: a trace, a measurement or a sampling. Another is refused.

#include <gantry/profiler/annotations.hpp>
#include <gantry/profiler/metrics.hpp>
#include <gantry/profiler/output.hpp>
#include <gantry/profiler/program.hpp>
#include <gantry/profiler/samples.hpp>
#include <gantry/profiler/trace.hpp>

#pragma once

#include <functional>

// The threads that share large host copies. They start when first needed, and sleep when idle.
namespace gantry::detail {

/// Runs `task` on the calling thread, and on as many of `helpers` others as are free before it is done, so the runs
/// must share out the work among themselves. Rethrows the first exception, once all runs have ended.
void run_with_helpers(unsigned helpers, const std::function<void()>& task);

/// For exit. Does not wait for a helper that is at work.
void stop_workers() noexcept;

}  // namespace gantry::detail

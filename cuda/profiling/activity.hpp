#pragma once

#include <span>
#include <vector>

#include "backends/contract/profiling.hpp"
#include "cuda/profiling/cupti.hpp"

namespace gantry::cuda {

/// Passes CUPTI's records of these kinds to the sink. There is one at a time, within a `Subscription`.
class ActivityFeed {
 public:
  ActivityFeed(backend::ActivitySink& sink, std::span<const CUpti_ActivityKind> kinds);
  ActivityFeed(const ActivityFeed&) = delete;
  ActivityFeed& operator=(const ActivityFeed&) = delete;
  ~ActivityFeed() { end(); }

 private:
  void end() noexcept;

  std::vector<CUpti_ActivityKind> enabled_;
};

/// Of every call, every piece of work, and NVTX.
std::unique_ptr<backend::Tracing> begin_tracing(backend::ActivitySink& sink);

}  // namespace gantry::cuda

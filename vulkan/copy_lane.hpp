#pragma once

#include <deque>
#include <utility>

#include "vulkan/encoder.hpp"
#include "vulkan/scheduler.hpp"

namespace gantry::vulkan {

/// Runs a stream's large copies over the bus, in one direction, on a queue that only transfers. On the stream's own
/// queue they would take turns with other streams' kernels.
class CopyLane {
 public:
  CopyLane(const Context& context, Scheduler& scheduler, bool uploads);
  CopyLane(const CopyLane&) = delete;
  CopyLane& operator=(const CopyLane&) = delete;
  ~CopyLane() { scheduler_.detach(lane_); }

  /// Whether the copy can run here, and is long enough to pay for the semaphores on either side of it.
  static bool takes(const Transfer& transfer) noexcept;

  /// Gives the point at which it is done.
  SharedPoint copy(const Transfer& transfer, const SharedPoint& after);

 private:
  Scheduler& scheduler_;
  CommandPool pool_;
  Encoder encoder_;
  /// The oldest first, with the points after which they are free.
  std::deque<std::pair<VkCommandBuffer, SharedPoint>> buffers_;
  Lane lane_;
};

}  // namespace gantry::vulkan

#include "vulkan/copy_lane.hpp"

#include "base/arithmetic.hpp"

namespace gantry::vulkan {

CopyLane::CopyLane(const Context& context, Scheduler& scheduler, bool uploads)
    : scheduler_(scheduler), pool_(context, context.copy_family), encoder_(context) {
  scheduler_.attach_for_copies(lane_, uploads);
}

bool CopyLane::takes(const Transfer& transfer) noexcept {
  return transfer.box.volume() >= 2 * mebibyte && transfer.from.is_concurrent && transfer.to.is_concurrent;
}

SharedPoint CopyLane::copy(const Transfer& transfer, const SharedPoint& after) {
  const auto is_free = [&](const SharedPoint& done) { return !done || scheduler_.is_reached(*done); };
  if (buffers_.empty() || !is_free(buffers_.front().second)) buffers_.emplace_front(pool_.allocate(), nullptr);
  VkCommandBuffer buffer = buffers_.front().first;
  encoder_.begin(buffer, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
  encoder_.write_barrier(Stages::copying(), Stages::copying());
  encoder_.write(transfer);
  encoder_.write_barrier(Stages::copying(), Stages::host());
  encoder_.end();

  auto done = std::make_shared<Point>(*lane_.queue);
  buffers_.emplace_back(buffer, done);
  buffers_.pop_front();
  if (!Scheduler::is_known_reached(*after)) scheduler_.push(lane_, {.await = after});
  scheduler_.push(lane_, {.commands = buffer, .done = done});
  return done;
}

}  // namespace gantry::vulkan

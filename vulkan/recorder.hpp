#pragma once

#include <cstdint>
#include <memory>

#include "vulkan/debug_labels.hpp"
#include "vulkan/encoder.hpp"
#include "vulkan/memory.hpp"

namespace gantry::vulkan {

/// Writes a stream's commands so that each runs after all before it on the queue. Kernels follow stored pointers, so
/// hazards cannot be told from arguments: there is a barrier between any two, over their stages alone.
class Recorder {
 public:
  Recorder(const Context& context, Allocator& allocator) : encoder_(context), labels_(context), allocator_(allocator) {}

  /// Must come before a dispatch with spilled parameters. They travel in the command buffer, and each launch copies its
  /// own to one place, since launches run one at a time. So the recorder must outlive its commands.
  void make_room_for_parameters() {
    if (parameters_) return;
    parameters_ = allocator_.allocate(backend::Placement::device, most_parameter_bytes);
    parameters_place_ = allocator_.locate(parameters_->address(), most_parameter_bytes);
  }

  void begin(VkCommandBuffer buffer) {
    encoder_.begin(buffer, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    labels_.begin(buffer);
    last_ = Stages::either();
    has_commands_ = false;
    work_ = 0;
  }

  void record(const Dispatch& dispatch) {
    if (!dispatch.spilled.empty()) [[unlikely]] {
      enter(Stages::copying());
      encoder_.write_parameters(dispatch, parameters_place_);
    }
    enter(stages_of(dispatch));
    work_ += work_of(dispatch);
    encoder_.write(dispatch, dispatch.spilled.empty() ? 0 : parameters_->address());
  }

  template <class Copying>
  void record(const Copying& command) {
    enter(stages_of(command));
    work_ += work_of(command);
    encoder_.write(command);
  }

  void record_timestamp(VkQueryPool pool, std::uint32_t index) { encoder_.write_timestamp(pool, index); }
  bool has_labels() const noexcept { return labels_.is_offered(); }
  void set_labels(const std::vector<std::string>& labels) { labels_.set(labels); }
  bool is_long() const noexcept { return work_ >= long_work; }

  /// Leaves what was written visible to the host.
  void end() {
    if (has_commands_) enter(Stages::host());
    labels_.end();
    encoder_.end();
  }

 private:
  void enter(const Stages& next) {
    encoder_.write_barrier(last_, next);
    last_ = next;
    has_commands_ = true;
  }

  Encoder encoder_;
  DebugLabels labels_;
  Allocator& allocator_;
  std::unique_ptr<backend::Memory> parameters_;
  Place parameters_place_{};
  Stages last_ = Stages::either();
  bool has_commands_ = false;
  double work_ = 0;
};

}  // namespace gantry::vulkan

#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "vulkan/graph.hpp"
#include "vulkan/scheduler.hpp"

namespace gantry::vulkan {

/// Command buffers recorded ahead, with the host callbacks between them.
///
/// A node's level is the length of the longest chain before it. The nodes of a level run together, and a barrier parts
/// it from the next. They are cut into parts with a command buffer each, so that an update records little anew; it
/// takes another buffer for that while a launch may still be running the old one.
class Executable final : public backend::Executable {
 public:
  Executable(Services& services, std::span<const Node> nodes);

  Status update(backend::Graph& graph) noexcept override;
  Status update_node(backend::Node node, const backend::Replacement& replacement) noexcept override;

  /// Records what updates have changed.
  std::span<const Step> steps();

  /// The end of its latest launch, which the next must wait for.
  SharedPoint latest_launch;

 private:
  struct Entry {
    Node node;
    std::size_t level = 0;
    std::size_t part = 0;
    /// Where spilled parameters are copied to, as their part begins.
    backend::Address parameters = 0;
    std::size_t parameter_bytes = 0;
  };

  /// A run of `order_`: commands, or one callback.
  struct Part {
    std::size_t first;
    std::size_t end;
    double work = 0;
    bool is_stale = true;
    VkCommandBuffer buffer = VK_NULL_HANDLE;
  };

  const Entry& at(std::size_t place) const { return entries_[order_[place]]; }
  bool is_command(std::size_t place) const;
  void set(Entry& entry, const Node& node);
  void cut_into_parts();
  bool has_grown_long(const Part& part) const;
  void retire(Part& part);
  VkCommandBuffer take_buffer();
  void record(Part& part);
  void write_parameters(Entry& entry);
  void gather_steps();

  Services& services_;
  CommandPool pool_;
  Encoder encoder_;
  std::vector<Entry> entries_;
  /// By level, and within one with the callbacks last.
  std::vector<std::size_t> order_;
  std::vector<Stages> levels_;
  std::vector<Part> parts_;
  std::vector<Step> steps_;
  bool is_stale_ = true;
  /// Each with the end of the last launch that may use it.
  std::deque<std::pair<VkCommandBuffer, SharedPoint>> retired_;
  std::vector<std::unique_ptr<backend::Memory>> parameter_memory_;
  std::size_t parameter_room_ = 0;
};

}  // namespace gantry::vulkan

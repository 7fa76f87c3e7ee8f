#pragma once

#include <cstddef>
#include <deque>
#include <map>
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
/// it from the next.
///
/// The GPU takes some microseconds for each command buffer, but an update must record a whole one anew. So the nodes
/// are cut into small parts. Those that stay as they are share a buffer, and fall back on buffers of their own when one
/// of them changes. A buffer is used again only when no launch can still be running it.
class Executable final : public backend::Executable {
 public:
  Executable(Services& services, std::span<const Node> nodes, bool expects_updates);

  Status update(backend::Graph& graph) noexcept override;
  Status update_node(backend::Node node, const backend::Replacement& replacement) noexcept override;

  /// Records what updates have changed.
  void refresh();
  /// That too.
  std::span<const Step> steps_of_launch();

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
    VkCommandBuffer own = VK_NULL_HANDLE;
    /// Since the last refresh, and since parts were last merged.
    bool is_stale = true;
    bool is_hot = false;
  };

  /// Parts that share a buffer, from the one that it is filed under.
  struct Merged {
    std::size_t end;
    VkCommandBuffer buffer;
  };

  const Entry& at(std::size_t place) const { return entries_[order_[place]]; }
  bool is_command(std::size_t place) const;
  void set(Entry& entry, const Node& node);
  void cut_into_parts();
  double work_between(std::size_t first, std::size_t end) const;
  void unmerge(std::size_t first_part, std::size_t end_part);
  void merge_cold_parts();
  void retire(VkCommandBuffer& buffer);
  VkCommandBuffer take_buffer();
  VkCommandBuffer record(std::size_t first, std::size_t end);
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
  std::map<std::size_t, Merged> merged_;
  std::vector<Step> steps_;
  bool is_stale_ = true;
  /// Until parts are merged again; 0 if that would change nothing.
  unsigned launches_left_ = 0;
  /// Each with the end of the last launch that may use it.
  std::deque<std::pair<VkCommandBuffer, SharedPoint>> retired_;
  std::deque<std::pair<std::shared_ptr<const BoundSets>, SharedPoint>> retired_sets_;
  std::vector<std::unique_ptr<backend::Memory>> parameter_memory_;
  std::size_t parameter_room_ = 0;
};

}  // namespace gantry::vulkan

#include "vulkan/executable.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <numeric>
#include <tuple>
#include <type_traits>

#include "vulkan/stream.hpp"

namespace gantry::vulkan {
namespace {

constexpr std::size_t most_nodes_in_part = 16;
/// By then, the extra buffers have cost more than recording a shared one does.
constexpr unsigned launches_before_merging = 16;
constexpr std::size_t parameter_block_bytes = 16 * most_parameter_bytes;

template <class Command>
constexpr bool is_call = std::is_same_v<Command, backend::HostCall>;

double work_in(const Node& node) {
  return std::visit(
      []<class Command>(const Command& command) {
        if constexpr (is_call<Command>) {
          return 0.0;
        } else {
          return work_of(command);
        }
      },
      node.command);
}

Stages stages_in(const Node& node) {
  if (node.kind() == NodeKind::callback) return {};
  return std::visit([](const auto& command) { return stages_of(command); }, node.command);
}

}  // namespace

Executable::Executable(Services& services, std::span<const Node> nodes, bool expects_updates)
    : services_(services), pool_(services.context), encoder_(services.context), order_(nodes.size()) {
  entries_.reserve(nodes.size());
  for (const Node& node : nodes) {
    std::size_t level = 0;
    for (const backend::Node before : node.dependencies) level = std::max(level, entries_[before].level + 1);
    entries_.push_back({node, level});
    levels_.resize(std::max(levels_.size(), level + 1));
    levels_[level] = levels_[level] | stages_in(node);
  }
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::size_t index) {
    return std::tuple(entries_[index].level, entries_[index].node.kind() == NodeKind::callback, index);
  });
  cut_into_parts();
  refresh();
  for (Part& part : parts_) {
    if (expects_updates && part.own == VK_NULL_HANDLE && is_command(part.first))
      part.own = record(part.first, part.end);
  }
}

Status Executable::update(backend::Graph& graph) noexcept {
  return guarded([&] {
    const std::span<const Node> nodes = static_cast<const Graph&>(graph).nodes();
    const auto is_alike = [](const Node& node, const Entry& entry) {
      return node.kind() == entry.node.kind() && node.dependencies == entry.node.dependencies;
    };
    if (!std::ranges::equal(nodes, entries_, is_alike)) fail(ErrorCode::graph_mismatch, "the graph has another shape");
    for (std::size_t i = 0; i < nodes.size(); ++i) set(entries_[i], nodes[i]);
  });
}

Status Executable::update_node(backend::Node node, const backend::Replacement& replacement) noexcept {
  return guarded([&] {
    if (node >= entries_.size()) fail(ErrorCode::graph_mismatch, "the node is newer than it");
    set(entries_[node], static_cast<const Graph&>(replacement.graph).nodes()[replacement.node]);
  });
}

void Executable::set(Entry& entry, const Node& node) {
  if (entry.node.command == node.command) return;
  while (!retired_sets_.empty() && services_.scheduler.is_reached(*retired_sets_.front().second))
    retired_sets_.pop_front();
  if (const auto* dispatch = std::get_if<Dispatch>(&entry.node.command);
      dispatch != nullptr && dispatch->buffers && latest_launch)
    retired_sets_.emplace_back(dispatch->buffers, latest_launch);
  entry.node.command = node.command;
  entry.node.spill = node.spill;
  is_stale_ = parts_[entry.part].is_stale = parts_[entry.part].is_hot = true;
  if (launches_left_ == 0) launches_left_ = launches_before_merging;
  const Stages before = std::exchange(levels_[entry.level], levels_[entry.level] | stages_in(node));
  if (before == levels_[entry.level]) return;
  for (Part& part : parts_) part.is_stale = true;
}

void Executable::refresh() {
  if (!is_stale_) [[likely]]
    return;
  const auto has_grown_long = [&](const Part& part) {
    return part.is_stale && work_between(part.first, part.end - 1) >= long_work;
  };
  if (std::ranges::any_of(parts_, has_grown_long)) cut_into_parts();
  std::size_t stale = 0;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    if (!part.is_stale) continue;
    retire(part.own);
    unmerge(index, index + 1);
    part.work = work_between(part.first, part.end);
    part.is_stale = false;
    ++stale;
  }
  // Where most has changed, it is likely to again.
  if (2 * stale > parts_.size()) {
    for (Part& part : parts_) part.is_hot = false;
    merge_cold_parts();
  }
  gather_steps();
  is_stale_ = false;
}

std::span<const Step> Executable::steps_of_launch() {
  refresh();
  if (launches_left_ == 0) [[likely]]
    return steps_;
  if (--launches_left_ == 0) {
    is_stale_ = true;
    merge_cold_parts();
    refresh();
  }
  return steps_;
}

/// False past either end.
bool Executable::is_command(std::size_t place) const {
  return place < order_.size() && at(place).node.kind() != NodeKind::callback;
}

void Executable::cut_into_parts() {
  std::vector<Part> parts;
  for (std::size_t place = 0; place < order_.size(); ++place) {
    if (!is_command(place) || !is_command(place - 1) || place - parts.back().first == most_nodes_in_part ||
        parts.back().work >= long_work)
      parts.push_back({place, place});
    ++parts.back().end;
    parts.back().work += work_in(at(place).node);
  }
  unmerge(0, parts_.size());
  for (Part& part : parts_) retire(part.own);
  parts_ = std::move(parts);
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    for (std::size_t place = parts_[index].first; place < parts_[index].end; ++place)
      entries_[order_[place]].part = index;
  }
}

double Executable::work_between(std::size_t first, std::size_t end) const {
  double work = 0;
  for (std::size_t place = first; place < end; ++place) work += work_in(at(place).node);
  return work;
}

/// Drops each shared buffer that has one of those parts.
void Executable::unmerge(std::size_t first_part, std::size_t end_part) {
  for (auto after = merged_.lower_bound(end_part);
       after != merged_.begin() && std::prev(after)->second.end > first_part;) {
    retire(std::prev(after)->second.buffer);
    merged_.erase(std::prev(after));
  }
}

void Executable::merge_cold_parts() {
  const auto is_cold = [&](std::size_t index) {
    return index < parts_.size() && !parts_[index].is_hot && is_command(parts_[index].first);
  };
  for (std::size_t first = 0, end = 0; first < parts_.size(); first = std::max(end, first + 1)) {
    double work = 0;
    for (end = first; is_cold(end) && work < long_work; ++end) work += parts_[end].work;
    const auto known = merged_.find(first);
    if (end < first + 2 || (known != merged_.end() && known->second.end == end)) continue;
    unmerge(first, end);
    merged_.emplace(first, Merged{end, record(parts_[first].first, parts_[end - 1].end)});
  }
  launches_left_ = std::ranges::any_of(parts_, &Part::is_hot) ? launches_before_merging : 0;
  for (Part& part : parts_) part.is_hot = false;
}

void Executable::retire(VkCommandBuffer& buffer) {
  if (buffer != VK_NULL_HANDLE) retired_.emplace_back(buffer, latest_launch);
  buffer = VK_NULL_HANDLE;
}

VkCommandBuffer Executable::take_buffer() {
  if (retired_.empty()) return pool_.allocate();
  const auto [buffer, last_use] = retired_.front();
  if (last_use && !services_.scheduler.is_reached(*last_use)) return pool_.allocate();
  retired_.pop_front();
  return buffer;
}

VkCommandBuffer Executable::record(std::size_t first, std::size_t end) {
  VkCommandBuffer buffer = take_buffer();
  encoder_.begin(buffer, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  // To both stages, since any part may copy parameters that the last launch still reads.
  if (!is_command(first - 1)) encoder_.write_barrier(Stages::either(), Stages::either() | levels_[at(first).level]);
  bool spills = false;
  for (std::size_t place = first; place < end; ++place) {
    if (!at(place).node.spill) continue;
    write_parameters(entries_[order_[place]]);
    spills = true;
  }
  if (spills) encoder_.write_barrier(Stages::copying(), Stages::compute());

  for (std::size_t place = first; place < end; ++place) {
    const Entry& entry = at(place);
    if (is_command(place - 1) && at(place - 1).level != entry.level)
      encoder_.write_barrier(levels_[entry.level - 1], levels_[entry.level]);
    const auto write = [&]<class Command>(const Command& command) {
      if constexpr (std::is_same_v<Command, Dispatch>) {
        encoder_.write(command, entry.parameters);
      } else if constexpr (!is_call<Command>) {
        encoder_.write(command);
      }
    };
    std::visit(write, entry.node.command);
  }
  if (!is_command(end)) encoder_.write_barrier(levels_[at(end - 1).level], Stages::host());
  encoder_.end();
  return buffer;
}

void Executable::write_parameters(Entry& entry) {
  const Dispatch& dispatch = std::get<Dispatch>(entry.node.command);
  if (dispatch.spilled.size() > entry.parameter_bytes) {
    const std::size_t bytes = std::max(std::bit_ceil(dispatch.spilled.size()), backend::alignment);
    if (bytes > parameter_room_) {
      parameter_memory_.push_back(services_.allocator.allocate(backend::Placement::device, parameter_block_bytes));
      parameter_room_ = parameter_block_bytes;
    }
    parameter_room_ -= bytes;
    entry.parameters = parameter_memory_.back()->address() + parameter_room_;
    entry.parameter_bytes = bytes;
  }
  encoder_.write_parameters(dispatch, services_.allocator.locate(entry.parameters, dispatch.spilled.size()));
}

/// Also records each part that has no buffer.
void Executable::gather_steps() {
  steps_.clear();
  std::shared_ptr<std::vector<VkCommandBuffer>> open;
  double work = 0;
  for (std::size_t index = 0; index < parts_.size();) {
    Part& part = parts_[index];
    if (!is_command(part.first)) {
      steps_.push_back({.call = std::get<backend::HostCall>(at(part.first).node.command)});
      open.reset();
      ++index;
      continue;
    }
    if (!open || work >= long_work) {
      open = std::make_shared<std::vector<VkCommandBuffer>>();
      steps_.push_back({.parts = open});
      work = 0;
    }
    const auto merged = merged_.find(index);
    if (merged == merged_.end() && part.own == VK_NULL_HANDLE) part.own = record(part.first, part.end);
    auto [end, buffer] = merged != merged_.end() ? merged->second : Merged{index + 1, part.own};
    open->push_back(buffer);
    for (; index < end; ++index) work += parts_[index].work;
  }
}

}  // namespace gantry::vulkan

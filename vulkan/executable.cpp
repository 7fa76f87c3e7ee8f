#include "vulkan/executable.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <type_traits>

#include "vulkan/stream.hpp"

namespace gantry::vulkan {
namespace {

/// More would make an update dearer, and fewer a launch.
constexpr std::size_t most_nodes_in_part = 24;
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

Executable::Executable(Services& services, std::span<const Node> nodes)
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
  std::ranges::stable_sort(order_, {}, [&](std::size_t index) {
    return std::pair(entries_[index].level, entries_[index].node.kind() == NodeKind::callback);
  });
  cut_into_parts();
  steps();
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
  entry.node.command = node.command;
  entry.node.spill = node.spill;
  is_stale_ = parts_[entry.part].is_stale = true;
  const Stages before = std::exchange(levels_[entry.level], levels_[entry.level] | stages_in(node));
  if (before.stages == levels_[entry.level].stages) return;
  for (Part& part : parts_) part.is_stale = true;
}

std::span<const Step> Executable::steps() {
  if (!is_stale_) [[likely]]
    return steps_;
  if (std::ranges::any_of(parts_, [&](const Part& part) { return part.is_stale && has_grown_long(part); }))
    cut_into_parts();
  for (Part& part : parts_) {
    if (part.is_stale && is_command(part.first)) record(part);
    part.is_stale = false;
  }
  gather_steps();
  is_stale_ = false;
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
  for (Part& part : parts_) retire(part);
  parts_ = std::move(parts);
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    for (std::size_t place = parts_[index].first; place < parts_[index].end; ++place)
      entries_[order_[place]].part = index;
  }
}

bool Executable::has_grown_long(const Part& part) const {
  double work = 0;
  for (std::size_t place = part.first; place + 1 < part.end; ++place) work += work_in(at(place).node);
  return work >= long_work;
}

void Executable::retire(Part& part) {
  if (part.buffer != VK_NULL_HANDLE) retired_.emplace_back(part.buffer, latest_launch);
  part.buffer = VK_NULL_HANDLE;
  part.is_stale = true;
}

VkCommandBuffer Executable::take_buffer() {
  if (retired_.empty()) return pool_.allocate();
  const auto [buffer, last_use] = retired_.front();
  if (last_use && !services_.scheduler.is_reached(*last_use)) return pool_.allocate();
  retired_.pop_front();
  return buffer;
}

void Executable::record(Part& part) {
  retire(part);
  part.buffer = take_buffer();
  part.work = 0;
  encoder_.begin(part.buffer, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  // To both stages, since any part may copy parameters that the last launch still reads.
  if (!is_command(part.first - 1)) encoder_.write_barrier(Stages::either(), Stages::either());
  bool spills = false;
  for (std::size_t place = part.first; place < part.end; ++place) {
    if (!at(place).node.spill) continue;
    write_parameters(entries_[order_[place]]);
    spills = true;
  }
  if (spills) encoder_.write_barrier(Stages::copying(), Stages::compute());

  for (std::size_t place = part.first; place < part.end; ++place) {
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
    part.work += work_in(entry.node);
  }
  if (!is_command(part.end)) encoder_.write_barrier(levels_[at(part.end - 1).level], Stages::host());
  encoder_.end();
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

void Executable::gather_steps() {
  steps_.clear();
  std::shared_ptr<std::vector<VkCommandBuffer>> open;
  double work = 0;
  for (const Part& part : parts_) {
    if (part.buffer == VK_NULL_HANDLE) {
      steps_.push_back({.call = std::get<backend::HostCall>(at(part.first).node.command)});
      open.reset();
      continue;
    }
    if (!open || work >= long_work) {
      open = std::make_shared<std::vector<VkCommandBuffer>>();
      steps_.push_back({.parts = open});
      work = 0;
    }
    open->push_back(part.buffer);
    work += part.work;
  }
}

}  // namespace gantry::vulkan

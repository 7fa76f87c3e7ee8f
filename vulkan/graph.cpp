#include "vulkan/graph.hpp"

#include <type_traits>
#include <utility>

namespace gantry::vulkan {

void Graph::add(Node node) {
  if (auto* dispatch = std::get_if<Dispatch>(&node); dispatch != nullptr && !dispatch->spilled.empty()) {
    dispatch->spilled = spills_.emplace_back(dispatch->spilled.begin(), dispatch->spilled.end());
  }
  nodes_.push_back(node);
}

Executable::Executable(const Context& context, Allocator& allocator, std::span<const Node> nodes)
    : pool_(context), recorder_(context, allocator) {
  bool open = false;
  const auto add = [&]<class Command>(const Command& command) {
    if constexpr (std::is_same_v<Command, backend::HostCall>) {
      if (std::exchange(open, false)) recorder_.end();
      steps_.push_back({.call = command});
    } else {
      if (!std::exchange(open, true)) {
        steps_.push_back({.commands = pool_.allocate()});
        recorder_.begin(steps_.back().commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
      }
      if constexpr (std::is_same_v<Command, Dispatch>) {
        if (!command.spilled.empty()) recorder_.make_room_for_parameters();
      }
      recorder_.record(command);
      open = !recorder_.is_long();
      if (!open) recorder_.end();
    }
  };
  for (const Node& node : nodes) std::visit(add, node);
  if (open) recorder_.end();
}

}  // namespace gantry::vulkan

#include "vulkan/graph.hpp"

#include <type_traits>
#include <utility>

namespace gantry::vulkan {

Executable::Executable(const Context& context, std::span<const Node> nodes) : pool_(context) {
  Recorder recorder(context);
  bool open = false;
  const auto add = [&]<class Command>(const Command& command) {
    if constexpr (std::is_same_v<Command, backend::HostCall>) {
      if (std::exchange(open, false)) recorder.end();
      steps_.push_back({.call = command});
    } else {
      if (!std::exchange(open, true)) {
        steps_.push_back({.commands = pool_.allocate()});
        recorder.begin(steps_.back().commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
      }
      recorder.record(command);
      open = !recorder.is_long();
      if (!open) recorder.end();
    }
  };
  for (const Node& node : nodes) std::visit(add, node);
  if (open) recorder.end();
}

}  // namespace gantry::vulkan

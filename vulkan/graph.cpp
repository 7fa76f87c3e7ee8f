#include "vulkan/graph.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "vulkan/executable.hpp"

namespace gantry::vulkan {

NodeKind Node::kind() const noexcept {
  if (std::holds_alternative<Dispatch>(command)) return NodeKind::launch;
  if (std::holds_alternative<Filling>(command)) return NodeKind::fill;
  return std::holds_alternative<backend::HostCall>(command) ? NodeKind::callback : NodeKind::copy;
}

backend::Node Graph::add(const Command& command, std::vector<backend::Node> dependencies) {
  Node node{command, {}, std::move(dependencies)};
  if (auto* dispatch = std::get_if<Dispatch>(&node.command); dispatch != nullptr && !dispatch->spilled.empty()) {
    node.spill = std::make_shared<const std::vector<std::byte>>(dispatch->spilled.begin(), dispatch->spilled.end());
    dispatch->spilled = *node.spill;
  }
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

Status Graph::list_nodes(std::vector<backend::Node>& nodes) noexcept {
  return guarded([&] {
    nodes.resize(nodes_.size());
    std::iota(nodes.begin(), nodes.end(), 0);
  });
}

Status Graph::describe_node(backend::Node node, backend::NodeInfo& info) noexcept {
  return guarded([&] { info = {nodes_.at(node).kind(), nodes_[node].dependencies}; });
}

// Vulkan has priorities for queues only, and no node allocates, so the other options change nothing.
Status Graph::instantiate(const InstantiateOptions& options,
                          std::unique_ptr<backend::Executable>& executable) noexcept {
  return guarded([&] { executable = std::make_unique<Executable>(services_, nodes_, options.expects_updates); });
}

void Cursor::add_leaves(std::span<const backend::Node> more) {
  std::vector<backend::Node> all = leaves;
  all.insert(all.end(), more.begin(), more.end());
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  leaves = std::move(all);
}

}  // namespace gantry::vulkan

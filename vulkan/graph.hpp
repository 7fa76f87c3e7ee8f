#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "backends/contract/stream.hpp"
#include "vulkan/encoder.hpp"

namespace gantry::vulkan {

struct Services;

using Command = std::variant<Dispatch, Transfer, ImageTransfer, Filling, backend::HostCall>;

struct Node {
  NodeKind kind() const noexcept;

  Command command;
  /// What a dispatch's spilled parameters point to.
  std::shared_ptr<const std::vector<std::byte>> spill{};
  /// Earlier nodes, by their places, in order.
  std::vector<backend::Node> dependencies{};
};

/// A node is named by its place.
class Graph final : public backend::Graph {
 public:
  explicit Graph(Services& services) : services_(services) {}

  std::span<const Node> nodes() const noexcept { return nodes_; }
  backend::Node add(const Command& command, std::vector<backend::Node> dependencies);

  Status list_nodes(std::vector<backend::Node>& nodes) noexcept override;
  Status describe_node(backend::Node node, backend::NodeInfo& info) noexcept override;
  Status instantiate(const InstantiateOptions& options,
                     std::unique_ptr<backend::Executable>& executable) noexcept override;

 private:
  Services& services_;
  std::vector<Node> nodes_;
};

/// How far one stream has got in a capture.
struct Cursor {
  void add(const Command& command) { leaves = {graph->add(command, leaves)}; }
  /// Takes those of another stream as well.
  void add_leaves(std::span<const backend::Node> more);

  /// Null outside a capture.
  Graph* graph = nullptr;
  std::uint64_t capture_id = 0;
  /// In order.
  std::vector<backend::Node> leaves{};
};

}  // namespace gantry::vulkan

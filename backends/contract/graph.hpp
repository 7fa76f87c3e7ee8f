#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <gantry/capture.hpp>

#include "backends/contract/module.hpp"
#include "backends/contract/status.hpp"

namespace gantry::backend {

struct Copy;
class Graph;

/// Names a node for as long as its graph lives.
using Node = std::uintptr_t;

struct NodeInfo {
  NodeKind kind = NodeKind::other;
  std::vector<Node> dependencies{};
};

/// The only node of another graph: a launch, a copy or a fill, as is the one that it replaces.
struct Replacement {
  Graph& graph;
  Node node;
  NodeKind kind;
  /// Set if the core enqueued both, as copies of one run. ROCm cannot read such a copy back from its node.
  const Copy* run;
};

/// Its launches run one after another, even on different streams. The core serialises all that concerns it. An update
/// leaves earlier launches as they were, and fails with `ErrorCode::graph_mismatch` if it is not possible.
class Executable : public Object {
 public:
  virtual Status update(Graph& graph) noexcept = 0;
  /// The node is of the graph that this was instantiated from, which still lives, but may have grown.
  virtual Status update_node(Node node, const Replacement& replacement) noexcept = 0;
};

/// The core serialises all that concerns it, and only destroys one that a capture has failed in.
class Graph : public Object {
 public:
  virtual Status list_nodes(std::vector<Node>& nodes) noexcept = 0;
  virtual Status describe_node(Node node, NodeInfo& info) noexcept = 0;
  virtual Status instantiate(const InstantiateOptions& options, std::unique_ptr<Executable>& executable) noexcept = 0;
};

struct CaptureRequest {
  CaptureMode mode;
  /// Null for a new graph. Needs `Feature::capture_into_graph`.
  Graph* into = nullptr;
  std::span<const Node> after{};
};

/// The leaves of a capturing stream at one time. Destroyed once the capture has ended.
class CapturePoint : public Object {};

}  // namespace gantry::backend

#include <gantry/graph.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <unordered_map>

#include "api/src/graph_state.hpp"
#include "api/src/module_state.hpp"
#include "api/src/native.hpp"
#include "api/src/side.hpp"
#include "api/src/stream_state.hpp"
#include "api/src/texture_state.hpp"

namespace gantry {

using namespace detail;

namespace {

constinit std::atomic<std::uint64_t> graphs_made{0};

/// Drivers have their own orders.
std::vector<backend::Node> nodes_of(const GraphState& graph) {
  std::vector<backend::Node> nodes;
  usable(&graph.body->device).check(graph.body->graph->list_nodes(nodes));
  if (nodes.size() == graph.records.size() && !graph.body->is_known_outside)
    std::ranges::transform(graph.records, nodes.begin(), [](const auto& record) { return record->node; });
  return nodes;
}

void retain_in(Retained& retained, DeviceState& device, const Range& range) {
  require_reachable(device, range.device, address_of(range.data));
  retained.add(device, address_of(range.data));
}

void retain_in(Retained& retained, DeviceState& device, const TextureBase& texture) {
  device.require_own(&require(Access::state(texture), "texture").device, "texture");
  retained.add(Access::state(texture));
}

void retain_in(Retained& retained, DeviceState& device, const std::shared_ptr<const void>& object) {
  retained.add_host_object(device, object);
}

template <class Object>
void retain_for(const std::shared_ptr<GraphState>& state, const Object& object, Location where) {
  enter("Graph::retain", where, [&] {
    const GraphState& graph = require(state, "graph");
    graph.body->device.require_not_ended();
    retain_in(*graph.retained, graph.body->device, object);
  });
}

/// Outside a capture it is released at once, and so lasts for the work that has been enqueued.
template <class Object>
void retain_for(StreamState* state, const Object& object, Location where) {
  enter("Stream::retain", where, [&] {
    const std::shared_ptr<Capture> capture = usable(state).capture();
    Retained passing;
    retain_in(capture ? *capture->retained : passing, state->device(), object);
  });
}

std::string label_of(NodeKind kind, const NodeRecord* record) {
  constexpr std::array kinds{"launch", "copy", "fill", "callback", "other"};
  const char* const name = kinds.at(static_cast<std::size_t>(kind));
  if (record == nullptr || kind == NodeKind::callback) return name;
  if (record->kernel == nullptr) return text::join(name, "\\n", record->bytes, " bytes");
  std::string kernel;
  for (const char letter : record->kernel->symbol.name) kernel += letter == '"' || letter == '\\' ? '\'' : letter;
  return text::join(kernel, "\\ngrid ", record->grid, ", block ", record->block);
}

}  // namespace

GraphBody::GraphBody(DeviceState& owner, std::shared_ptr<GraphLock> shared)
    : device(owner), serial(++graphs_made), lock(std::move(shared)) {}

GraphBody::~GraphBody() {
  const std::lock_guard held(lock->mutex);
  graph = nullptr;
}

std::unique_lock<std::mutex> GraphBody::lock_usable() const {
  std::unique_lock held(lock->mutex);
  if (lock->is_capturing()) fail(ErrorCode::capture_failed, "the graph cannot be used during a capture into it");
  if (has_failed)
    fail(ErrorCode::capture_failed, "a capture into the graph has failed, so it cannot be used; make it again");
  if (is_given_back)
    fail(ErrorCode::invalid_state, "the graph was borrowed, and its wrapper is gone; keep that to update its nodes");
  return held;
}

GraphState::~GraphState() { body->is_given_back = body->is_borrowed; }

backend::Node GraphBody::own(const GraphNode& node) const {
  const NodeName& name = Access::state(node);
  if (name.graph != serial)
    fail(ErrorCode::invalid_argument, node ? "the node is of another graph" : "the node is empty: default-constructed");
  return name.node;
}

backend::NodeInfo GraphBody::describe(backend::Node node) const {
  backend::NodeInfo info;
  device.check(graph->describe_node(node, info));
  return info;
}

std::vector<GraphNode> GraphBody::named(std::span<const backend::Node> nodes) const {
  std::vector<GraphNode> names;
  names.reserve(nodes.size());
  for (const backend::Node node : nodes)
    names.push_back(Access::make<GraphNode>(NodeName{serial, node, describe(node).kind}));
  return names;
}

Device Graph::device() const noexcept { return Device(state_ ? &state_->body->device : nullptr); }

std::vector<GraphNode> Graph::nodes(Location where) const {
  return enter(where, [&] {
    GraphBody& body = *require(state_, "graph").body;
    const auto lock = body.lock_usable();
    return body.named(nodes_of(*state_));
  });
}

std::vector<GraphNode> Graph::dependencies(const GraphNode& node, Location where) const {
  return enter(where, [&] {
    GraphBody& body = *require(state_, "graph").body;
    const auto lock = body.lock_usable();
    body.device.require_healthy();
    return body.named(body.describe(body.own(node)).dependencies);
  });
}

std::string Graph::to_graphviz(Location where) const {
  return enter(where, [&] {
    const GraphState& graph = require(state_, "graph");
    const auto lock = graph.body->lock_usable();
    const std::vector<backend::Node> nodes = nodes_of(graph);
    std::unordered_map<backend::Node, std::pair<std::size_t, const NodeRecord*>> known;
    for (const backend::Node node : nodes) known.try_emplace(node, known.size(), nullptr);
    for (const auto& record : graph.records) known[record->node].second = record.get();

    std::string dot = "digraph {\n  node [shape=box];\n";
    for (const backend::Node node : nodes) {
      const backend::NodeInfo info = graph.body->describe(node);
      const auto [place, record] = known[node];
      dot += text::join("  n", place, " [label=\"", label_of(info.kind, record), "\"];\n");
      for (const backend::Node before : info.dependencies)
        dot += text::join("  n", known[before].first, " -> n", place, ";\n");
    }
    return dot + "}\n";
  });
}

void Graph::retain(const TextureBase& texture, Location where) { retain_for(state_, texture, where); }

void Graph::retain(const std::shared_ptr<const void>& object, Location where) { retain_for(state_, object, where); }

void Graph::retain_range(const Range& range, Location where) { retain_for(state_, range, where); }

void StreamRef::retain(const TextureBase& texture, Location where) const { retain_for(state_, texture, where); }

void StreamRef::retain(const std::shared_ptr<const void>& object, Location where) const {
  retain_for(state_, object, where);
}

void StreamRef::retain_range(const Range& range, Location where) const { retain_for(state_, range, where); }

Graph detail::wrap_graph(Device device, const Foreign& graph) {
  return enter(graph.where, [&] {
    backend::NativeObjects& objects = objects_for(Access::state(device), graph, "graph");
    DeviceState& owner = *Access::state(device);
    reclaim_if_pending(owner);
    std::shared_ptr<GraphState> state(new GraphState(owner, GraphLock::of(graph.handle)),
                                      &delete_while_running<GraphState>);
    GraphBody& body = *state->body;
    body.is_borrowed = !graph.owned;
    body.is_known_outside = true;
    owner.check(objects.wrap_graph(graph.handle, body.graph));
    take_over_if_owned(owner, *body.graph, graph);
    return Access::make<Graph>(std::move(state));
  });
}

std::uint64_t detail::native_of(const Graph& graph, const Asking& asking) {
  return enter(asking.where, [&] {
    GraphBody& body = *require(Access::state(graph), "graph").body;
    const auto lock = body.lock_usable();
    const std::uint64_t handle = handle_of(body.device, body.graph.get(), asking);
    body.lock->publish(handle);
    body.is_known_outside = true;
    return handle;
  });
}

std::uint64_t detail::native_of(const Graph& graph, const GraphNode& node, const Asking& asking) {
  native_of(graph, asking);
  return enter(asking.where, [&] { return Access::state(graph)->body->own(node); });
}

}  // namespace gantry

// Executable graphs: making, launching and updating them.

#include <algorithm>
#include <unordered_map>

#include <gantry/graph.hpp>

#include "api/src/graph_state.hpp"
#include "api/src/native.hpp"
#include "api/src/stream_state.hpp"

namespace gantry {

namespace detail {

/// Those that are not the default, each with its record's place.
using RareManners = std::vector<std::pair<std::size_t, Manner>>;

struct ExecutableState {
  struct Body : Deferred {
    explicit Body(std::shared_ptr<GraphBody> graph) : device(graph->device), source(std::move(graph)) {}
    Body(const Body&) = delete;
    Body& operator=(const Body&) = delete;
    ~Body() override { source->lock->destroy(std::move(executable)); }

    DeviceState& device;
    const std::shared_ptr<GraphBody> source;
    std::unique_ptr<backend::Executable> executable;
  };

  /// What one update, or the instantiation, keeps for the whole graph.
  struct Holdings {
    std::shared_ptr<Retained> retained;
    NodeRecords records{};
    /// For single nodes of the source, each until it is updated.
    std::unordered_map<backend::Node, std::shared_ptr<const void>> by_node{};
  };

  explicit ExecutableState(const GraphState& graph)
      : device(graph.body->device), body(new Body(graph.body), &defer<Body>) {}

  DeviceState& device;
  std::mutex mutex;
  Holdings holdings;
  /// Of each node of the source that Gantry enqueued.
  std::unordered_map<backend::Node, Manner> manners;
  RareManners rare_manners;
  /// Last, so that it is released before what it refers to.
  const std::unique_ptr<Body, void (*)(Body*) noexcept> body;
};

}  // namespace detail

using namespace detail;

namespace {

RareManners rare_manners_of(const NodeRecords& records) {
  RareManners manners;
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (records[i]->manner != Manner()) manners.emplace_back(i, records[i]->manner);
  }
  return manners;
}

[[noreturn]] void refuse_manner() {
  fail(ErrorCode::graph_mismatch,
       "an update cannot change a launch's cluster, whether it is cooperative or dependent, or whether a copy is "
       "pitched; instantiate again");
}

/// The backend's refusal says only why.
backend::Status explained(backend::Status status) {
  if (!status.ok() && status.failure().code == ErrorCode::graph_mismatch) {
    std::string& message = status.failure().message;
    message = text::join("the executable graph cannot be updated, since ", message, "; instantiate again");
  }
  return status;
}

backend::Status replay(StreamState& stream, backend::Stream& target, backend::Executable& executable) {
  return stream.watched([] { return Work{Work::Kind::graph}; }, [&] { return target.replay(executable); });
}

backend::Status upload_to(StreamState& /*stream*/, backend::Stream& target, backend::Executable& executable) {
  return target.upload(executable);
}

template <class Operation>
void enqueue_for(StreamState* state, const GraphExec& graph, const char* asked, const Operation& operation) {
  StreamState& stream = usable(state);
  ExecutableState& executable = require(Access::state(graph), "executable graph");
  stream.device().require_own(&executable.device, "executable graph");
  stream.require_uncaptured(asked);
  stream.enqueue_uncaptured(asked, [&](backend::Stream& target) {
    const std::lock_guard lock(executable.mutex);
    return operation(stream, target, *executable.body->executable);
  });
}

void replace_node(ExecutableState& state, const GraphNode& replaced, const GraphState& graph) {
  const backend::Node node = state.body->source->own(replaced);
  const NodeKind kind = replaced.kind();
  std::vector<backend::Node> nodes;
  state.device.check(graph.body->graph->list_nodes(nodes));
  if (nodes.size() != 1 || graph.body->describe(nodes.front()).kind != kind) {
    fail(ErrorCode::graph_mismatch, "a node's replacement must be one operation of its own kind, but the body made ",
         nodes.size() == 1 ? "one of another" : text::join(nodes.size(), " nodes"));
  }
  const NodeRecord* record = graph.records.empty() ? nullptr : graph.records.front().get();
  // Swapped for the old, which goes after the locks do: releasing registered memory waits.
  std::shared_ptr<const void> held = std::make_shared<ExecutableState::Holdings>(graph.retained, graph.records);
  with_room(state.device, [&] {
    const std::lock_guard lock(state.mutex);
    const auto source_lock = state.body->source->lock_usable();
    const auto known = state.manners.find(node);
    const bool is_known = known != state.manners.end();
    if ((is_known ? known->second : Manner()) != (record != nullptr ? record->manner : Manner())) refuse_manner();
    const backend::Copy* run = is_known && record != nullptr && record->run ? &*record->run : nullptr;
    auto& slot = state.holdings.by_node[node];
    backend::Status status = state.body->executable->update_node(node, {*graph.body->graph, nodes.front(), kind, run});
    if (status.ok()) slot.swap(held);
    return explained(std::move(status));
  });
}

}  // namespace

GraphExec Graph::instantiate(const InstantiateOptions& options, Location where) const {
  return enter(where, [&] {
    const GraphState& graph = require(state_, "graph");
    reclaim_if_pending(usable(&graph.body->device));
    std::shared_ptr<ExecutableState> state(new ExecutableState(graph), &delete_while_running<ExecutableState>);
    NodeRecords records;
    with_room(state->device, [&] {
      const auto lock = graph.body->lock_usable();
      records = graph.records;
      return graph.body->graph->instantiate(options, state->body->executable);
    });
    state->holdings.retained = graph.retained;
    state->rare_manners = rare_manners_of(records);
    for (const auto& record : records) {
      state->manners[record->node] = record->manner;
      // A backend may name one node for several operations.
      if (!state->holdings.by_node.try_emplace(record->node, record).second) state->holdings.records.push_back(record);
    }
    return Access::make<GraphExec>(std::move(state));
  });
}

Device GraphExec::device() const noexcept { return Device(state_ ? &state_->device : nullptr); }

void GraphExec::update(const Graph& graph, Location where) {
  enter(where, [&] {
    ExecutableState& state = require(state_, "executable graph");
    const GraphState& source = require(Access::state(graph), "graph");
    usable(&state.device).require_own(&source.body->device, "graph");
    reclaim_if_pending(state.device);
    // As in `replace_node`.
    ExecutableState::Holdings held{source.retained};
    with_room(state.device, [&] {
      const std::lock_guard lock(state.mutex);
      const auto source_lock = source.body->lock_usable();
      held.records = source.records;
      if (rare_manners_of(held.records) != state.rare_manners) refuse_manner();
      backend::Status status = state.body->executable->update(*source.body->graph);
      if (status.ok()) std::swap(state.holdings, held);
      return explained(std::move(status));
    });
  });
}

bool GraphExec::try_update(const Graph& graph, Location where) {
  try {
    update(graph, where);
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::graph_mismatch) throw;
    return false;
  }
}

void GraphExec::update(const GraphNode& node, CaptureBody body, Location where) {
  enter(where, [&] {
    require(state_, "executable graph").body->source->own(node);
    if (node.kind() == NodeKind::callback || node.kind() == NodeKind::other)
      fail(ErrorCode::invalid_argument, "only a launch, a copy or a fill can be updated alone; update the whole graph");
  });
  // The body may destroy this object, and what the node is in.
  const std::shared_ptr<ExecutableState> state = state_;
  const GraphNode replaced = node;
  const Graph replacement = device().capture(body, {}, where);
  enter(where, [&] { replace_node(*state, replaced, *Access::state(replacement)); });
}

void StreamRef::launch(const GraphExec& graph, Location where) const {
  enter(where, [&] { enqueue_for(state_, graph, "launching a graph", replay); });
}

void StreamRef::upload(const GraphExec& graph, Location where) const {
  enter(where, [&] { enqueue_for(state_, graph, "uploading a graph", upload_to); });
}

std::uint64_t detail::native_of(const GraphExec& graph, const Asking& asking) {
  return enter(asking.where, [&] {
    const ExecutableState& state = require(Access::state(graph), "executable graph");
    return handle_of(state.device, state.body->executable.get(), asking);
  });
}

}  // namespace gantry

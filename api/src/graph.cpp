#include <gantry/graph.hpp>

#include <mutex>
#include <tuple>

#include "api/src/peers.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/retained.hpp"
#include "api/src/side.hpp"
#include "api/src/stream_state.hpp"

namespace gantry {

// In both, the backend's object is declared last so that it goes before what it refers to.

struct detail::GraphState : Deferred {
  explicit GraphState(DeviceState& owner) : device(owner) {}

  DeviceState& device;
  const std::shared_ptr<Retained> retained = std::make_shared<Retained>();
  /// A driver's graph is not thread-safe.
  std::mutex mutex;
  std::unique_ptr<backend::Graph> graph;
};

struct detail::ExecutableState : Deferred {
  explicit ExecutableState(const GraphState& source) : device(source.device), retained(source.retained) {}

  DeviceState& device;
  const std::shared_ptr<Retained> retained;
  std::mutex mutex;
  std::unique_ptr<backend::Executable> executable;
};

using namespace detail;

namespace {

/// A capture under way. Unless finished, it is abandoned.
class Capture {
 public:
  explicit Capture(StreamState& stream) : stream_(stream.shared_from_this()), graph_(new GraphState(stream.device())) {
    stream.device().captures.begin_capture();
    try {
      stream.begin_capture(graph_->retained);
    } catch (...) {
      stream.device().captures.end_capture();
      throw;
    }
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    if (open_ && is_running()) std::ignore = end();
  }

  Graph finish() {
    stream_->device().check(end());
    return Access::make<Graph>(std::move(graph_));
  }

 private:
  backend::Status end() noexcept {
    open_ = false;
    backend::Status status = stream_->end_capture(graph_->graph);
    graph_->device.captures.end_capture();
    return status;
  }

  /// The body may destroy the stream's owner.
  std::shared_ptr<StreamState> stream_;
  Owner<GraphState> graph_;
  bool open_ = true;
};

template <class State>
void disown(State* state) noexcept {
  if (is_running()) state->retained->drop_owner();
  defer(state);
}

}  // namespace

void Release::operator()(GraphState* graph) const noexcept { disown(graph); }

void Release::operator()(ExecutableState* executable) const noexcept { disown(executable); }

Graph StreamRef::capture_untyped(void* body, void (*invoke)(void*), Location where) const {
  Capture capture = enter(where, [&] {
    StreamState& stream = usable(state_);
    reclaim_if_pending(stream.device());
    return Capture(stream);
  });
  invoke(body);
  return enter(where, [&] { return capture.finish(); });
}

void StreamRef::launch(const GraphExec& graph, Location where) const {
  enter(where, [&] {
    StreamState& stream = usable(state_);
    ExecutableState& state = require(Access::state(graph), "executable graph");
    stream.device().require_own(&state.device, "executable graph");
    stream.enqueue_uncaptured("launching a graph", [&](backend::Stream& target) {
      const std::lock_guard lock(state.mutex);
      return target.replay(*state.executable);
    });
  });
}

Device Graph::device() const noexcept { return Device(state_ ? &state_->device : nullptr); }

Device GraphExec::device() const noexcept { return Device(state_ ? &state_->device : nullptr); }

GraphExec Graph::instantiate(Location where) const {
  return enter(where, [&] {
    GraphState& graph = require(state_, "graph");
    reclaim_if_pending(usable(&graph.device));
    auto state = std::make_unique<ExecutableState>(graph);
    with_room(graph.device, [&] {
      const std::lock_guard lock(graph.mutex);
      return graph.graph->instantiate(state->executable);
    });
    graph.retained->add_owner();
    return Access::make<GraphExec>(Owner<ExecutableState>(state.release()));
  });
}

void Graph::retain(std::shared_ptr<const void> object, Location where) {
  enter(where, [&] { require(state_, "graph").retained->add(std::move(object)); });
}

void Graph::retain_range(const Range& range, Location where) {
  enter(where, [&] {
    GraphState& graph = require(state_, "graph");
    require_reachable(graph.device, range.device, address_of(range.data));
    graph.retained->add(graph.device, address_of(range.data));
  });
}

}  // namespace gantry

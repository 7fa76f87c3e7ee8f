// A capture from its beginning to its end.

#include "api/src/capture.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <unordered_set>

#include "api/src/graph_state.hpp"
#include "api/src/stream_state.hpp"

namespace gantry {

using namespace detail;

namespace {

using Nodes = std::vector<backend::Node>;

/// All that those nodes wait for, back to those of `known`.
std::unordered_set<backend::Node> ancestors_of(const GraphBody& body, Nodes nodes, const Nodes& known) {
  std::unordered_set<backend::Node> ancestors;
  while (!nodes.empty()) {
    const backend::Node node = nodes.back();
    nodes.pop_back();
    if (std::ranges::count(known, node) != 0) continue;
    for (const backend::Node before : body.describe(node).dependencies) {
      if (ancestors.insert(before).second) nodes.push_back(before);
    }
  }
  return ancestors;
}

/// A capture under way. Unless it is finished, the graph is of no more use.
class Session {
 public:
  Session(StreamState& stream, const std::shared_ptr<GraphState>& graph, const CaptureOptions& options,
          Nodes after = {})
      : stream_(stream.shared_from_this()),
        graph_(graph),
        body_(graph->body.get()),
        capture_(std::make_shared<Capture>(graph->retained)),
        after_(std::move(after)) {
    if (options.mode != CaptureMode::per_thread && options.mode != CaptureMode::relaxed &&
        options.mode != CaptureMode::global)
      fail(ErrorCode::invalid_argument, "there is no such mode of capture");
    DeviceState& device = stream.device();
    reclaim_if_pending(device);
    {
      const auto lock = body_->lock_usable();
      body_->lock->begin_capture();
    }
    device.captures.begin_capture();
    try {
      stream.begin_capture(capture_, {options.mode, body_->graph.get(), after_});
    } catch (...) {
      device.captures.end_capture();
      leave_graph(false);
      throw;
    }
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    if (!is_running()) return;
    if (is_open_) std::ignore = end();
    if (is_finished_) return;
    leave_graph(true);
    capture_->fate->kind = Fate::Kind::abandoned;
  }

  const std::shared_ptr<Capture>& capture() const noexcept { return capture_; }

  /// Returns the leaves, if they are wanted.
  std::vector<GraphNode> finish(bool wants_leaves) {
    body_->device.check(end());
    const std::lock_guard lock(body_->lock->mutex);
    Nodes& leaves = ending_.leaves;
    if (!ending_.leaves_of_forks.empty() || (wants_leaves && leaves.size() > 1)) {
      const auto ancestors = ancestors_of(*body_, leaves, after_);
      std::erase_if(leaves, [&](backend::Node leaf) { return ancestors.contains(leaf); });
      for (const backend::Node leaf : ending_.leaves_of_forks) {
        if (ancestors.contains(leaf) || std::ranges::count(leaves, leaf) != 0) continue;
        fail(ErrorCode::capture_failed,
             "another stream joined the capture, but not all its work was waited for; record an event on it, and have "
             "the capturing stream wait for that");
      }
    }
    std::vector<GraphNode> names = wants_leaves ? body_->named(leaves) : std::vector<GraphNode>();
    graph_->records.insert(graph_->records.end(), capture_->records.begin(), capture_->records.end());
    body_->lock->end_capture();
    is_finished_ = true;
    return names;
  }

 private:
  backend::Status end() noexcept {
    is_open_ = false;
    backend::Status status = stream_->end_capture(ending_);
    if (ending_.graph) body_->graph = std::move(ending_.graph);
    body_->device.captures.end_capture();
    return status;
  }

  void leave_graph(bool has_failed) noexcept {
    const std::lock_guard lock(body_->lock->mutex);
    body_->has_failed = has_failed;
    body_->lock->end_capture();
  }

  // The body may destroy the owners of these two.
  std::shared_ptr<StreamState> stream_;
  std::shared_ptr<GraphState> graph_;
  GraphBody* body_;
  std::shared_ptr<Capture> capture_;
  Nodes after_;
  StreamState::Ending ending_;
  bool is_open_ = true;
  bool is_finished_ = false;
};

/// A stream for one capture. Making one costs more than a small capture does, so the device keeps it for the next.
class PrivateStream {
 public:
  PrivateStream(DeviceState* device, Location where)
      : stream_(enter(nullptr, where, [&] {
          Stream spare = usable(device).swap_spare_stream({});
          return spare ? std::move(spare) : StreamState::create(*device, {});
        })) {}
  PrivateStream(const PrivateStream&) = delete;
  PrivateStream& operator=(const PrivateStream&) = delete;
  ~PrivateStream() {
    const StreamState& state = *Access::state(stream_);
    if (is_running() && !state.timeline().external) state.device().swap_spare_stream(std::move(stream_));
  }

  const StreamRef& get() const noexcept { return stream_; }

 private:
  Stream stream_;
};

struct Outcome {
  bool is_wanted = false;
  /// Whether the body threw while the capture was.
  bool is_invalidated = false;
  std::shared_ptr<const Capture> ended{};
};

Graph capture_anew(StreamRef stream, CaptureBody body, const CaptureOptions& options, Outcome& outcome,
                   Location where) {
  std::shared_ptr<GraphState> graph;
  Session session = enter("begin capture", where, [&] {
    StreamState& state = usable(Access::state(stream));
    graph = {new GraphState(state.device()), &delete_while_running<GraphState>};
    return Session(state, graph, options);
  });
  try {
    body.run(stream);
  } catch (const std::exception&) {
    const auto look = [&] { outcome.is_invalidated = stream.capture_info().status == CaptureStatus::invalidated; };
    // What the body threw matters more than a failure of this.
    if (outcome.is_wanted) std::ignore = backend::guarded(look);
    throw;
  }
  enter("end capture", where, [&] { session.finish(false); });
  outcome.ended = session.capture();
  return Access::make<Graph>(std::move(graph));
}

}  // namespace

std::optional<Graph> detail::try_capture(const StreamRef& stream, CaptureBody body, const CaptureOptions& options,
                                         std::shared_ptr<const Capture>& ended, Location where) {
  Outcome outcome{.is_wanted = true};
  try {
    Graph graph = capture_anew(stream, body, options, outcome, where);
    ended = outcome.ended;
    return graph;
  } catch (const std::exception& thrown) {
    // A library tells in its own way of a call that the driver would not capture.
    const auto* error = dynamic_cast<const Error*>(&thrown);
    if (outcome.is_invalidated || (error != nullptr && error->code() == ErrorCode::capture_failed)) return std::nullopt;
    throw;
  }
}

Graph StreamRef::capture(CaptureBody body, const CaptureOptions& options, Location where) const {
  Outcome outcome;
  return capture_anew(*this, body, options, outcome, where);
}

std::optional<Graph> StreamRef::try_capture(CaptureBody body, const CaptureOptions& options, Location where) const {
  std::shared_ptr<const Capture> ended;
  return detail::try_capture(*this, body, options, ended, where);
}

CaptureInfo StreamRef::capture_info(Location where) const {
  return enter(where, [&] { return usable(state_).capture_info(); });
}

Graph Device::capture(CaptureBody body, const CaptureOptions& options, Location where) const {
  return PrivateStream(state_, where).get().capture(body, options, where);
}

std::optional<Graph> Device::try_capture(CaptureBody body, const CaptureOptions& options, Location where) const {
  return PrivateStream(state_, where).get().try_capture(body, options, where);
}

Graph Device::create_graph(Location where) const {
  return capture([](const StreamRef& /*stream*/) {}, {}, where);
}

std::vector<GraphNode> Graph::capture(const std::vector<GraphNode>& after, CaptureBody body,
                                      const CaptureOptions& options, Location where) {
  DeviceState* const device = enter(nullptr, where, [&] { return &require(state_, "graph").body->device; });
  return capture(PrivateStream(device, where).get(), after, body, options, where);
}

std::vector<GraphNode> Graph::capture(const StreamRef& stream, const std::vector<GraphNode>& after, CaptureBody body,
                                      const CaptureOptions& options, Location where) {
  const StreamRef captured = stream;
  Session session = enter("begin capture", where, [&] {
    const GraphState& graph = require(state_, "graph");
    StreamState& state = usable(Access::state(captured));
    state.device().require_own(&graph.body->device, "graph");
    state.device().require_feature(Feature::capture_into_graph, "capturing into a graph");
    // A capture that fails destroys its graph.
    if (graph.body->is_borrowed)
      fail(ErrorCode::invalid_argument, "a borrowed graph cannot be captured into; adopt it");
    Nodes nodes;
    for (const GraphNode& node : after) {
      if (const backend::Node own = graph.body->own(node); std::ranges::count(nodes, own) == 0) nodes.push_back(own);
    }
    return Session(state, state_, options, std::move(nodes));
  });
  body.run(captured);
  return enter("end capture", where, [&] { return session.finish(true); });
}

}  // namespace gantry

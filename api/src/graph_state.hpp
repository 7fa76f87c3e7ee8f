#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <gantry/graph.hpp>

#include "api/src/node_record.hpp"
#include "backends/contract/graph.hpp"

namespace gantry::detail {

/// The backend's graph. Its executables hold it too, since its nodes name theirs. Only deferred objects hold it, so it
/// ends with the last of them.
struct GraphBody {
  explicit GraphBody(DeviceState& owner);

  /// Refuses during a capture into the graph, after one that failed, and once a borrowed one has been given back.
  std::unique_lock<std::mutex> lock_usable();
  /// Refuses a node of another graph.
  backend::Node own(const GraphNode& node) const;
  /// Destroying an executable is a use of its graph: NVIDIA's driver links the two, and crashes if another thread
  /// instantiates or destroys the graph meanwhile. So it takes the lock, and is put off during a capture into it.
  void destroy(std::unique_ptr<backend::Executable> executable) noexcept;

  enum class Phase { usable, capturing, failed, given_back };

  // These need the lock.
  backend::NodeInfo describe(backend::Node node) const;
  std::vector<GraphNode> named(std::span<const backend::Node> nodes) const;
  void end_capture(Phase next) noexcept;

  DeviceState& device;
  /// No other graph has had it.
  const std::uint64_t serial;
  /// A driver's graph is not thread-safe.
  std::mutex mutex;
  Phase phase = Phase::usable;
  std::unique_ptr<backend::Graph> graph;
  /// To be destroyed as the capture ends.
  std::vector<std::unique_ptr<backend::Executable>> spent;
  bool is_borrowed = false;
  /// Other code has the handle, and may change the nodes.
  bool is_known_outside = false;
};

template <class State>
void delete_while_running(State* state) noexcept {
  if (is_running()) delete state;
}

struct GraphState {
  struct Hold : Deferred {
    explicit Hold(DeviceState& owner) : device(owner), body(std::make_shared<GraphBody>(owner)) {}

    DeviceState& device;
    const std::shared_ptr<GraphBody> body;
  };

  explicit GraphState(DeviceState& device) : hold(new Hold(device), &defer<Hold>) {}
  GraphState(const GraphState&) = delete;
  GraphState& operator=(const GraphState&) = delete;
  ~GraphState();

  /// What belongs to no one node.
  const std::shared_ptr<Retained> retained = std::make_shared<Retained>();
  /// Under the body's lock.
  NodeRecords records;
  /// Last, so that it is released before what it refers to.
  const std::unique_ptr<Hold, void (*)(Hold*) noexcept> hold;
  const std::shared_ptr<GraphBody>& body = hold->body;
};

}  // namespace gantry::detail

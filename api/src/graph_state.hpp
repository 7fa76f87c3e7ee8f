#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <gantry/graph.hpp>

#include "api/src/graph_lock.hpp"
#include "api/src/node_record.hpp"
#include "backends/contract/graph.hpp"

namespace gantry::detail {

/// The backend's graph. Its executables hold it too, since its nodes name theirs. Only deferred objects hold it, so it
/// ends with the last of them.
struct GraphBody {
  GraphBody(DeviceState& owner, std::shared_ptr<GraphLock> shared);
  GraphBody(const GraphBody&) = delete;
  GraphBody& operator=(const GraphBody&) = delete;
  ~GraphBody();

  /// Refuses during a capture into the graph, after one that failed, and once a borrowed one has been given back.
  std::unique_lock<std::mutex> lock_usable() const;
  /// Refuses a node of another graph.
  backend::Node own(const GraphNode& node) const;

  // These need the lock.
  backend::NodeInfo describe(backend::Node node) const;
  std::vector<GraphNode> named(std::span<const backend::Node> nodes) const;

  DeviceState& device;
  /// No other graph has had it.
  const std::uint64_t serial;
  /// A driver's graph is not thread-safe.
  const std::shared_ptr<GraphLock> lock;
  std::unique_ptr<backend::Graph> graph;
  /// A capture into it has.
  bool has_failed = false;
  /// Set without the lock, since destroying a wrapper must not wait.
  std::atomic<bool> is_given_back{false};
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
    Hold(DeviceState& owner, std::shared_ptr<GraphLock> lock)
        : device(owner), body(std::make_shared<GraphBody>(owner, std::move(lock))) {}

    DeviceState& device;
    const std::shared_ptr<GraphBody> body;
  };

  explicit GraphState(DeviceState& device, std::shared_ptr<GraphLock> lock = std::make_shared<GraphLock>())
      : hold(new Hold(device, std::move(lock)), &defer<Hold>) {}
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

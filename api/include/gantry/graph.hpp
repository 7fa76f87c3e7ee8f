#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <gantry/buffer.hpp>
#include <gantry/capture.hpp>
#include <gantry/detail/capture_body.hpp>
#include <gantry/detail/handles.hpp>
#include <gantry/device.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>
#include <gantry/texture.hpp>

namespace gantry {

/// Names one operation of a graph. It owns nothing.
class GraphNode {
 public:
  GraphNode() noexcept = default;

  explicit operator bool() const noexcept { return state_.graph != 0; }
  friend bool operator==(const GraphNode&, const GraphNode&) noexcept = default;
  NodeKind kind() const noexcept { return state_.kind; }

 private:
  friend struct detail::Access;

  detail::NodeName state_;
};

/// A graph made ready for `StreamRef::launch`. Its launches run one after another, even on different streams. It keeps
/// alive all that its graph does, and may outlive it.
///
/// An update does not wait, and changes only later launches. What the new work uses is kept from then on, and what only
/// the old did goes once the earlier launches are done. One that is not possible throws `ErrorCode::graph_mismatch`.
class GANTRY_API GraphExec {
 public:
  GraphExec() noexcept = default;
  GraphExec(GraphExec&&) noexcept = default;
  GraphExec& operator=(GraphExec&&) noexcept = default;
  ~GraphExec() = default;

  explicit operator bool() const noexcept { return state_ != nullptr; }
  Device device() const noexcept;

  /// Takes the kernels, arguments, sizes and callbacks of a graph of the same shape: one that was captured by the same
  /// kinds of calls, in the same order.
  void update(const Graph& graph, Location where = Location::current());
  /// Returns false in place of that one error. If ROCm refuses a graph whose shape is right, it has changed some nodes
  /// by then, so launches are refused until another update succeeds.
  [[nodiscard]] bool try_update(const Graph& graph, Location where = Location::current());
  /// Replaces a launch, copy or fill by the one operation of that kind that `body` enqueues on the stream it is given.
  /// The node is of the graph that this was instantiated from, which does not change, and need not live.
  void update(const GraphNode& node, detail::CaptureBody body, Location where = Location::current());

 private:
  friend struct detail::Access;

  std::shared_ptr<detail::ExecutableState> state_;
};

/// Captured work. It keeps alive the memory, textures and modules that were passed to that work, and the memory
/// allocated on its streams during a capture. It cannot see a pointer or a handle that is stored in memory or in a
/// struct: `retain` those.
class GANTRY_API Graph {
 public:
  Graph() noexcept = default;
  Graph(Graph&&) noexcept = default;
  Graph& operator=(Graph&&) noexcept = default;
  ~Graph() = default;

  explicit operator bool() const noexcept { return state_ != nullptr; }
  Device device() const noexcept;

  GraphExec instantiate(const InstantiateOptions& options = {}, Location where = Location::current()) const;

  /// As `Device::capture`, but adds to this graph, after those of its nodes. Returns the nodes that the work ends with,
  /// which are those given if there is none. Meanwhile the graph can only `retain`. If `body` throws or the capture
  /// fails, the graph is of no more use. Needs `Feature::capture_into_graph`.
  std::vector<GraphNode> capture(const std::vector<GraphNode>& after, detail::CaptureBody body,
                                 const CaptureOptions& options = {}, Location where = Location::current());
  /// The same on a given stream.
  std::vector<GraphNode> capture(const StreamRef& stream, const std::vector<GraphNode>& after, detail::CaptureBody body,
                                 const CaptureOptions& options = {}, Location where = Location::current());

  /// In the order of their capture; if a library added some, in any order that puts each after all that it depends on.
  /// A call makes one node, but for a fill whose value is no repeat of 4
  /// bytes and a pitched copy or fill, which may make several. A copy within the host's memory is a callback.
  std::vector<GraphNode> nodes(Location where = Location::current()) const;
  /// The nodes that it waits for directly.
  std::vector<GraphNode> dependencies(const GraphNode& node, Location where = Location::current()) const;
  /// In the DOT language.
  std::string to_graphviz(Location where = Location::current()) const;

  /// Keeps the buffer that `memory` lies in for as long as this graph lives, or an executable has its work: until that
  /// is updated from another graph.
  template <detail::OnDevice Memory>
  void retain(const Memory& memory, Location where = Location::current()) {
    retain_range(detail::range_of(memory), where);
  }
  /// The same for a `Texture` or a `Surface`.
  void retain(const detail::TextureBase& texture, Location where = Location::current());
  /// The same for any host object, such as one that a captured callback uses. The reference is dropped inside some
  /// later call to Gantry, on any thread, so the object's destructor must take no lock that such a caller may hold.
  void retain(const std::shared_ptr<const void>& object, Location where = Location::current());

 private:
  friend struct detail::Access;

  void retain_range(const detail::Range& range, Location where);

  std::shared_ptr<detail::GraphState> state_;
};

}  // namespace gantry

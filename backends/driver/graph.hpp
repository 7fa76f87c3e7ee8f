#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "backends/contract/graph.hpp"
#include "backends/driver/calls.hpp"
#include "backends/driver/event.hpp"

namespace gantry::driver {

template <class Vendor>
class Graph final : public backend::Graph {
 public:
  using Handle = typename Vendor::Graph;
  using Node = typename Vendor::Node;
  /// The kind of each node, and the places in the list of those that it depends on.
  using Shape = std::vector<std::pair<NodeKind, std::vector<std::size_t>>>;

  /// Ends the stream's capture.
  Graph(Home<Vendor> context, typename Vendor::NativeStream& stream) : context_(context) {
    check<Vendor>(stream.end_capture(handle_), "ending a capture");
    own();
  }

  /// Borrows it.
  Graph(Home<Vendor> context, Handle handle) : context_(context), handle_(handle) {}

  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override { return as_handle(handle_); }
  Status take_over() noexcept override {
    return guarded([&] { own(); });
  }

  Handle handle() const noexcept { return handle_; }

  /// Ends a capture into this graph. If that fails, the driver has destroyed it.
  void end_capture(typename Vendor::NativeStream& stream) {
    Handle same = nullptr;
    const auto result = stream.end_capture(same);
    if (result != Vendor::success) handle_ = nullptr;
    check<Vendor>(result, "ending a capture");
  }

  Status list_nodes(std::vector<backend::Node>& nodes) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      nodes = listed(api.graph_nodes, handle_);
    });
  }

  Status describe_node(backend::Node node, backend::NodeInfo& info) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      info = described(node);
    });
  }

  Status instantiate(const InstantiateOptions& options,
                     std::unique_ptr<backend::Executable>& executable) noexcept override;

  /// Within a scope.
  Shape shape() const {
    const std::vector<backend::Node> nodes = listed(api.graph_nodes, handle_);
    std::unordered_map<backend::Node, std::size_t> places;
    for (const backend::Node node : nodes) places.emplace(node, places.size());
    Shape shape;
    for (const backend::Node node : nodes) {
      const backend::NodeInfo info = described(node);
      std::vector<std::size_t>& before = shape.emplace_back(info.kind, std::vector<std::size_t>()).second;
      for (const backend::Node dependency : info.dependencies) before.push_back(places.at(dependency));
      std::ranges::sort(before);
    }
    return shape;
  }

 private:
  static constexpr auto& api = Vendor::api;

  void own() {
    owned_.set(context_, [this] { return handle_ != nullptr ? api.graph_destroy(handle_) : Vendor::success; });
  }

  template <class List, class Owner>
  static std::vector<backend::Node> listed(const List& list, Owner owner) {
    std::size_t count = 0;
    check<Vendor>(list(owner, nullptr, &count), "counting a graph's nodes");
    std::vector<Node> nodes(count);
    if (count != 0) check<Vendor>(list(owner, nodes.data(), &count), "listing a graph's nodes");
    std::vector<backend::Node> named(count);
    std::ranges::transform(nodes, named.begin(), [](Node node) { return std::bit_cast<backend::Node>(node); });
    return named;
  }

  static backend::NodeInfo described(backend::Node node) {
    typename decltype(Vendor::node_types)::value_type type{};
    check<Vendor>(api.node_type(std::bit_cast<Node>(node), &type), "reading a node's kind");
    return {static_cast<NodeKind>(std::ranges::find(Vendor::node_types, type) - Vendor::node_types.begin()),
            listed(Vendor::node_dependencies, std::bit_cast<Node>(node))};
  }

  Home<Vendor> context_;
  Handle handle_{};
  Owned<Vendor> owned_;
};

template <class Vendor>
class Executable final : public backend::Executable {
 public:
  Executable(Home<Vendor> context, const Graph<Vendor>& graph, const InstantiateOptions& options) : context_(context) {
    if constexpr (!Vendor::orders_replays) last_launch_.emplace(context, false);
    const Housekeeping<Vendor> scope(context_);
    if constexpr (!Vendor::checks_updates) shape_ = graph.shape();
    const unsigned long long flags = (options.node_priorities ? Vendor::use_node_priorities : 0U) |
                                     (options.free_on_launch ? Vendor::free_on_launch : 0U);
    check<Vendor>(api.graph_instantiate(&handle_, graph.handle(), flags), "instantiating a graph");
    owned_.set(context_, [this] { return api.graph_exec_destroy(handle_); });
  }

  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override { return as_handle(handle_); }

  Status update(backend::Graph& graph) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      const auto& source = static_cast<const Graph<Vendor>&>(graph);
      if constexpr (!Vendor::checks_updates) {
        if (source.shape() != shape_) backend::fail(ErrorCode::graph_mismatch, "the graph has another shape");
        is_spoilt_ = true;
      }
      const char* reason = nullptr;
      const auto result = Vendor::update(handle_, source.handle(), reason);
      check_update(result, reason);
      is_spoilt_ = false;
    });
  }

  Status update_node(backend::Node node, const backend::Replacement& replacement) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      const auto result = set_node(std::bit_cast<Node>(node), replacement);
      check_update(result, result == Vendor::invalid_value ? "the driver cannot make that change to a node" : nullptr);
    });
  }

  /// Within a scope, as is the next.
  Status launch(typename Vendor::NativeStream& on) noexcept {
    if (is_spoilt_) [[unlikely]] {
      return Status({ErrorCode::invalid_state,
                     "the driver gave up half way through an update of the executable graph; instantiate again"});
    }
    const auto stream = on.get();
    auto result = last_launch_ ? api.stream_wait_event(stream, last_launch_->handle(), 0) : Vendor::success;
    if (result == Vendor::success) result = api.graph_launch(handle_, stream);
    if (result == Vendor::success && last_launch_) result = last_launch_->record_on(on);
    return status_of<Vendor>(result, "launching a graph");
  }

  Status upload(typename Vendor::Stream stream) noexcept {
    return status_of<Vendor>(api.graph_upload(handle_, stream), "uploading a graph");
  }

 private:
  using Node = typename Vendor::Node;
  static constexpr auto& api = Vendor::api;

  /// With a reason, the failure is a refusal.
  static void check_update(typename Vendor::Result result, const char* reason) {
    if (result == Vendor::success) return;
    ErrorDetails failure = failure_of<Vendor>(result, "updating an executable graph");
    if (reason != nullptr) failure = {ErrorCode::graph_mismatch, reason, std::move(failure.native)};
    throw backend::Failure(std::move(failure));
  }

  typename Vendor::Result set_node(Node node, const backend::Replacement& replacement) {
    const auto from = std::bit_cast<Node>(replacement.node);
    if (replacement.kind == NodeKind::copy) return Vendor::set_copy(context_, handle_, node, from, replacement.run);
    if (replacement.kind == NodeKind::fill) return Vendor::set_fill(context_, handle_, node, from);
    typename Vendor::LaunchNode launch{};
    const auto result = api.get_launch_node(from, &launch);
    return result == Vendor::success ? api.set_launch_node(handle_, node, &launch) : result;
  }

  Home<Vendor> context_;
  typename Vendor::GraphExec handle_{};
  /// Only where the driver would let two launches overlap.
  std::optional<Event<Vendor>> last_launch_;
  // Only where the driver does not check an update before it begins.
  typename Graph<Vendor>::Shape shape_;
  bool is_spoilt_ = false;
  Owned<Vendor> owned_;
};

template <class Vendor>
Status Graph<Vendor>::instantiate(const InstantiateOptions& options,
                                  std::unique_ptr<backend::Executable>& executable) noexcept {
  return guarded([&] { executable = std::make_unique<Executable<Vendor>>(context_, *this, options); });
}

}  // namespace gantry::driver

// Graphs, which are not safe on two threads, and their executables.

#include <algorithm>

#include "tests/simulated/work.hpp"

namespace simulated {
namespace {

struct Executable : Object {
  CUgraph source = nullptr;
  std::vector<Work> steps;
  /// Two launches never overlap.
  Mark last_launch;
};

std::shared_ptr<Node> use_node(Call& call, CUgraphNode handle) {
  auto node = call.use<Node>(handle);
  call.use_alone<Graph>(node->graph);
  return node;
}

std::vector<Work> steps_of(Call& call, CUgraph graph) {
  std::vector<Work> steps;
  for (CUgraphNode node : call.use_alone<Graph>(graph)->nodes) steps.push_back(call.use<Node>(node)->work);
  return steps;
}

CUresult list(const std::vector<CUgraphNode>& nodes, CUgraphNode* to, std::size_t* count) {
  if (to != nullptr) std::copy_n(nodes.begin(), std::min(*count, nodes.size()), to);
  return give(count, nodes.size());
}

void offer_executables(Symbols& api) {
  api.graph_instantiate = [](CUgraphExec* handle, CUgraph graph, unsigned long long) {
    Call call;
    call.context();
    const auto executable = std::make_shared<Executable>();
    executable->source = graph;
    executable->steps = steps_of(call, graph);
    return call.create(handle, executable);
  };
  api.graph_exec_destroy = [](CUgraphExec executable) {
    Call call;
    // It unlinks itself from its graph. That is allowed after the graph's end, but Gantry has no need to.
    const auto source = call.use_alone<Graph>(call.use<Executable>(executable)->source);
    call.require(!source->is_captured_into, "an executable is destroyed during a capture into its graph");
    return call.destroy<Executable>(executable);
  };
  api.graph_launch = [](CUgraphExec handle, CUstream on) {
    Call call;
    const auto executable = call.use_alone<Executable>(handle);
    const auto stream = use_in_context(call, on);
    call.require(!stream->frontier.is_captured(), "a graph is launched in a capture");
    for (const Work& work : executable->steps) submit(stream, work, executable->last_launch);
    executable->last_launch = stream->last;
    return CUDA_SUCCESS;
  };
  api.graph_upload = [](CUgraphExec executable, CUstream stream) {
    Call call;
    call.use_alone<Executable>(executable);
    return enqueue(call, use_in_context(call, stream), {});
  };
  api.graph_update = [](CUgraphExec handle, CUgraph graph, CUgraphExecUpdateResultInfo* info) {
    Call call;
    const auto executable = call.use_alone<Executable>(handle);
    std::vector<Work> steps = steps_of(call, graph);
    if (!std::ranges::equal(steps, executable->steps, {}, &Work::kind, &Work::kind)) {
      info->result = CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
      return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
    }
    executable->steps = std::move(steps);
    return CUDA_SUCCESS;
  };
  api.set_launch_node = [](CUgraphExec handle, CUgraphNode replaced, const CUDA_KERNEL_NODE_PARAMS* launch) {
    Call call;
    const auto executable = call.use_alone<Executable>(handle);
    const auto node = use_node(call, replaced);
    call.require(node->graph == executable->source, "the node is not of the graph that was instantiated");
    executable->steps.at(node->place) = launch_of(call, *launch);
    return CUDA_SUCCESS;
  };
}

}  // namespace

void offer_graphs(Symbols& api) {
  offer_executables(api);
  api.graph_create = [](CUgraph* graph, unsigned) { return Call().create(graph, std::make_shared<Graph>()); };
  api.graph_destroy = [](CUgraph graph) {
    Call call;
    for (CUgraphNode node : call.use<Graph>(graph)->nodes) call.destroy<Node>(node);
    return call.destroy<Graph>(graph);
  };
  api.graph_nodes = [](CUgraph graph, CUgraphNode* nodes, std::size_t* count) {
    return list(Call().use_alone<Graph>(graph)->nodes, nodes, count);
  };
  api.node_dependencies = [](CUgraphNode node, CUgraphNode* nodes, std::size_t* count) {
    Call call;
    return list(use_node(call, node)->dependencies, nodes, count);
  };
  api.node_type = [](CUgraphNode node, CUgraphNodeType* kind) {
    Call call;
    return give(kind, use_node(call, node)->work.kind);
  };
  api.get_launch_node = [](CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* launch) {
    Call call;
    return give(launch, *use_node(call, node)->work.launch);
  };
}

}  // namespace simulated

// What CUDA's graph calls have of their own.

#include <vector>

#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

const char* reason_for(CUgraphExecUpdateResult result) noexcept {
  switch (result) {
    case CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED:
    case CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED:
      return "the graph has another shape";
    case CU_GRAPH_EXEC_UPDATE_ERROR_FUNCTION_CHANGED:
    case CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE:
      return "the driver cannot put one of the graph's kernels in the place of the old one";
    default:
      return "the driver cannot make one of the changes to the graph's nodes";
  }
}

}  // namespace

// In the next two, the older call refuses to tell of the edge of a dependent launch.

Vendor::Result Vendor::capture_leaves(Stream stream, const Node*& leaves, std::size_t& count) noexcept {
  CUstreamCaptureStatus status{};
  const CUgraphEdgeData* edges = nullptr;
  return api.capture_edges != nullptr ? api.capture_edges(stream, &status, nullptr, nullptr, &leaves, &edges, &count)
                                      : api.capture_leaves(stream, &status, nullptr, nullptr, &leaves, &count);
}

Vendor::Result Vendor::node_dependencies(Node node, Node* dependencies, std::size_t* count) {
  if (api.node_edges == nullptr) return api.node_dependencies(node, dependencies, count);
  std::vector<CUgraphEdgeData> edges(*count);
  return api.node_edges(node, dependencies, dependencies != nullptr ? edges.data() : nullptr, count);
}

Vendor::Result Vendor::update(GraphExec executable, Graph graph, const char*& refusal) noexcept {
  CUgraphExecUpdateResultInfo info{};
  const Result result = api.graph_update(executable, graph, &info);
  if (result == CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE) refusal = reason_for(info.result);
  return result;
}

Vendor::Result Vendor::set_copy(Context context, GraphExec executable, Node node, Node from,
                                const backend::Copy* /*run*/) noexcept {
  CUDA_MEMCPY3D copy{};
  const Result result = api.get_copy_node(from, &copy);
  return result == success ? api.set_copy_node(executable, node, &copy, context) : result;
}

Vendor::Result Vendor::set_fill(Context context, GraphExec executable, Node node, Node from) noexcept {
  CUDA_MEMSET_NODE_PARAMS fill{};
  const Result result = api.get_fill_node(from, &fill);
  return result == success ? api.set_fill_node(executable, node, &fill, context) : result;
}

}  // namespace gantry::cuda

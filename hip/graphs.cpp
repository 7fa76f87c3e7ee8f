// What HIP's graph calls have of their own.

#include <bit>

#include "hip/vendor.hpp"

namespace gantry::hip {

Vendor::Result Vendor::capture_leaves(Stream stream, const Node*& leaves, std::size_t& count) noexcept {
  hipStreamCaptureStatus status{};
  CaptureId id = 0;
  Graph graph = nullptr;
  return api.capture_leaves(stream, &status, &id, &graph, &leaves, &count);
}

Vendor::Result Vendor::update(GraphExec executable, Graph graph, const char*& refusal) noexcept {
  Node culprit = nullptr;
  hipGraphExecUpdateResult outcome = hipGraphExecUpdateSuccess;
  const Result result = api.graph_update(executable, graph, &culprit, &outcome);
  if (result == hipErrorGraphExecUpdateFailure)
    refusal = "the driver cannot make one of the changes to the graph's nodes";
  return result;
}

// ROCm has one class of node for a run and another for rows, does not say which a node is, and takes it for whichever
// the call is for.
Vendor::Result Vendor::set_copy(Context /*device*/, GraphExec executable, Node node, Node /*from*/,
                                const backend::Copy* run) noexcept {
  if (run == nullptr) return invalid_value;
  return api.set_run_node(executable, node, std::bit_cast<void*>(run->to), std::bit_cast<const void*>(run->from),
                          run->box.bytes, hipMemcpyDefault);
}

Vendor::Result Vendor::set_fill(Context /*device*/, GraphExec executable, Node node, Node from) noexcept {
  hipMemsetParams fill{};
  const Result result = api.get_fill_node(from, &fill);
  return result == success ? api.set_fill_node(executable, node, &fill) : result;
}

}  // namespace gantry::hip

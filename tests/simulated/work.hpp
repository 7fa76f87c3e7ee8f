#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "tests/simulated/call.hpp"

// Work, and the streams and graphs that hold it.
namespace simulated {

struct Work {
  CUgraphNodeType kind = CU_GRAPH_NODE_TYPE_EMPTY;
  std::function<void()> run = [] {};
  /// What must not be destroyed until it has run.
  std::vector<std::shared_ptr<const Object>> needs{};
  /// Of a launch, as a node gives it.
  std::shared_ptr<const CUDA_KERNEL_NODE_PARAMS> launch{};
};

struct Graph : Object {
  std::vector<CUgraphNode> nodes;
  bool is_captured_into = false;
};

struct Node : Object {
  CUgraph graph = nullptr;
  /// In its graph's list, where it follows all that it depends on.
  std::size_t place = 0;
  std::vector<CUgraphNode> dependencies;
  Work work;
};

struct Capture {
  CUgraph graph;
  CUstream origin;
  CUcontext context;
  CUstreamCaptureMode mode;
  std::thread::id thread;
  bool has_ended = false;
};

/// Where a stream or an event stands in a capture.
struct Frontier {
  bool is_captured() const noexcept { return capture && !capture->has_ended; }

  std::shared_ptr<Capture> capture;
  std::vector<CUgraphNode> leaves;
};

/// Whether the device has come to some point.
using Mark = std::shared_ptr<bool>;

struct Stream : Object {
  struct Step {
    Work work;
    /// Null if it waits for nothing but the step before.
    Mark after;
    Mark done;
  };

  /// After all that it was given so far.
  Mark last = std::make_shared<bool>(true);
  std::deque<Step> steps;
  Frontier frontier;
  int priority = 0;
};

/// On the device, whatever the stream captures.
void submit(const std::shared_ptr<Stream>& stream, Work work, Mark after = nullptr);
void wait_for(Call& call, const Mark& mark);
void wait_for_context(Call& call);

/// On the device, or into the stream's capture.
CUresult enqueue(Call& call, const std::shared_ptr<Stream>& stream, Work work);
/// The stream, for a call that needs its context to be current.
std::shared_ptr<Stream> use_in_context(Call& call, CUstream handle);

/// For a call that any capture may forbid, by its mode and this thread's.
void require_allowed_by_captures(const Call& call);
bool is_any_capturing(CUcontext context);

Work launch_of(Call& call, const CUDA_KERNEL_NODE_PARAMS& launch);

/// Memory that the driver knows. Its bytes stay while any work names them, so that no address is given again meanwhile.
struct Range : Object {
  std::byte* start = nullptr;
  std::size_t size = 0;
  std::shared_ptr<void> storage;
};

struct Array : Range {
  std::size_t row_bytes = 0;
};

struct Texture : Object {
  std::shared_ptr<Array> array;
};

/// The bytes, which the work now needs.
std::byte* reach(const Call& call, Work& work, CUdeviceptr address, std::size_t bytes);

}  // namespace simulated

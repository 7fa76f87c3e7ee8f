// Streams, events and captures.

#include <algorithm>
#include <utility>

#include "tests/simulated/work.hpp"

namespace simulated {
namespace {

struct Event : Object {
  Mark last = std::make_shared<bool>(true);
  Frontier frontier;
};

thread_local CUstreamCaptureMode own_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

std::vector<std::shared_ptr<Capture>>& captures() {
  static auto& all = *new std::vector<std::shared_ptr<Capture>>;
  return all;
}

/// What the host asks about, or waits for.
template <class Kind, class Handle>
std::shared_ptr<Kind> ask_about(Call& call, Handle handle) {
  auto object = call.use<Kind>(handle);
  call.take_context_from(*object);
  call.require(!object->frontier.is_captured(), "the host asks about captured work");
  require_allowed_by_captures(call);
  return object;
}

template <class Kind, class Handle>
CUresult query(Handle handle) {
  Call call;
  return *ask_about<Kind>(call, handle)->last ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

template <class Kind, class Handle>
CUresult synchronize(Handle handle) {
  Call call;
  wait_for(call, ask_about<Kind>(call, handle)->last);
  return CUDA_SUCCESS;
}

CUresult begin_capture(CUstream handle, CUgraph graph, std::vector<CUgraphNode> leaves, CUstreamCaptureMode mode) {
  Call call;
  const auto stream = use_in_context(call, handle);
  call.require(stream->calls == 1 && !stream->frontier.is_captured(), "a capture begins on a stream that is in use");
  if (graph == nullptr) call.create(&graph, std::make_shared<Graph>());
  call.use_alone<Graph>(graph)->is_captured_into = true;
  captures().push_back(std::make_shared<Capture>(graph, handle, call.context(), mode, std::this_thread::get_id()));
  stream->frontier = {captures().back(), std::move(leaves)};
  return CUDA_SUCCESS;
}

void offer_captures(Symbols& api) {
  api.exchange_capture_mode = [](CUstreamCaptureMode* mode) { return give(mode, std::exchange(own_mode, *mode)); };
  api.stream_begin_capture = [](CUstream stream, CUstreamCaptureMode mode) {
    return begin_capture(stream, nullptr, {}, mode);
  };
  api.stream_capture_into = [](CUstream stream, CUgraph graph, const CUgraphNode* after, const CUgraphEdgeData*,
                               std::size_t count, CUstreamCaptureMode mode) {
    return begin_capture(stream, graph, {after, after + count}, mode);
  };
  api.stream_end_capture = [](CUstream handle, CUgraph* graph) {
    Call call;
    const Frontier& frontier = use_in_context(call, handle)->frontier;
    call.require(frontier.is_captured() && frontier.capture->origin == handle, "the stream began no capture");
    frontier.capture->has_ended = true;
    call.use_alone<Graph>(frontier.capture->graph)->is_captured_into = false;
    std::erase(captures(), frontier.capture);
    return give(graph, frontier.capture->graph);
  };
  api.stream_capture_info = [](CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id) {
    Call call;
    const Frontier& frontier = call.use<Stream>(handle)->frontier;
    if (!frontier.is_captured()) return give(status, CU_STREAM_CAPTURE_STATUS_NONE);
    *id = std::bit_cast<cuuint64_t>(frontier.capture->graph);
    return give(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
  };
  api.capture_leaves = [](CUstream handle, CUstreamCaptureStatus* status, cuuint64_t*, CUgraph*,
                          const CUgraphNode** leaves, std::size_t* count) {
    Call call;
    const Frontier& frontier = call.use<Stream>(handle)->frontier;
    call.require(frontier.is_captured(), "the stream is in no capture");
    *leaves = frontier.leaves.data();
    *count = frontier.leaves.size();
    return give(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
  };
}

void offer_events(Symbols& api) {
  api.event_create = [](CUevent* event, unsigned) {
    Call call;
    call.context();
    return call.create(event, std::make_shared<Event>());
  };
  api.event_destroy = [](CUevent event) { return Call().destroy<Event>(event); };
  api.event_record = [](CUevent handle, CUstream on) {
    Call call;
    const auto stream = call.use<Stream>(on);
    const auto event = call.use<Event>(handle);
    call.take_context_from(*stream);
    call.require(event->context == stream->context, "an event is recorded in another context");
    event->frontier = stream->frontier;
    if (!stream->frontier.is_captured()) event->last = stream->last;
    return CUDA_SUCCESS;
  };
  api.stream_wait_event = [](CUstream on, CUevent handle, unsigned) {
    Call call;
    const auto stream = use_in_context(call, on);
    const auto event = call.use<Event>(handle);
    Frontier& frontier = stream->frontier;
    if (!event->frontier.is_captured()) {
      call.require(!frontier.is_captured(), "a capture waits for work from outside it");
      submit(stream, {}, event->last);
      return CUDA_SUCCESS;
    }
    if (!frontier.is_captured()) frontier = {event->frontier.capture, {}};
    call.require(frontier.capture == event->frontier.capture, "two captures are joined");
    for (CUgraphNode leaf : event->frontier.leaves) {
      if (std::ranges::count(frontier.leaves, leaf) == 0) frontier.leaves.push_back(leaf);
    }
    return CUDA_SUCCESS;
  };
  api.event_query = query<Event>;
  api.event_synchronize = synchronize<Event>;
  api.event_elapsed_time = [](float* milliseconds, CUevent first, CUevent last) {
    Call call;
    const bool are_done = *ask_about<Event>(call, first)->last && *ask_about<Event>(call, last)->last;
    return are_done ? give(milliseconds, 0) : CUDA_ERROR_NOT_READY;
  };
  api.share_event = [](CUipcEventHandle*, CUevent event) {
    Call().use<Event>(event);
    return CUDA_SUCCESS;
  };
  api.open_event = [](auto...) { return CUDA_ERROR_INVALID_CONTEXT; };
}

}  // namespace

CUresult enqueue(Call& call, const std::shared_ptr<Stream>& stream, Work work) {
  Frontier& frontier = stream->frontier;
  if (!frontier.is_captured()) {
    submit(stream, std::move(work));
    return CUDA_SUCCESS;
  }
  std::vector<CUgraphNode>& nodes = call.use_alone<Graph>(frontier.capture->graph)->nodes;
  const auto node = std::make_shared<Node>();
  node->graph = frontier.capture->graph;
  node->place = nodes.size();
  node->work = std::move(work);
  call.create(&nodes.emplace_back(), node);
  node->dependencies = std::exchange(frontier.leaves, {nodes.back()});
  return CUDA_SUCCESS;
}

std::shared_ptr<Stream> use_in_context(Call& call, CUstream handle) {
  auto stream = call.use<Stream>(handle);
  call.require_context_of(*stream);
  return stream;
}

void require_allowed_by_captures(const Call& call) {
  const auto forbids = [](const std::shared_ptr<Capture>& capture) {
    return capture->thread == std::this_thread::get_id()
               ? capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED
               : capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && own_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  };
  call.require(own_mode == CU_STREAM_CAPTURE_MODE_RELAXED || std::ranges::none_of(captures(), forbids),
               "a capture forbids the call");
}

bool is_any_capturing(CUcontext context) { return std::ranges::count(captures(), context, &Capture::context) != 0; }

void offer_streams(Symbols& api) {
  offer_captures(api);
  offer_events(api);
  api.stream_create = [](CUstream* handle, unsigned, int priority) {
    Call call;
    call.context();
    const auto stream = std::make_shared<Stream>();
    stream->priority = priority;
    return call.create(handle, stream);
  };
  api.stream_destroy = [](CUstream stream) {
    Call call;
    call.require(!call.use<Stream>(stream)->frontier.is_captured(), "a capturing stream is destroyed");
    return call.destroy<Stream>(stream);
  };
  api.stream_query = query<Stream>;
  api.stream_synchronize = synchronize<Stream>;
  api.stream_get_id = [](CUstream stream, unsigned long long* id) {
    Call call;
    call.require(!call.use<Stream>(stream)->frontier.is_captured(), "a capturing stream is asked for its number");
    return give(id, std::bit_cast<std::uintptr_t>(stream));
  };
  api.stream_get_context = [](CUstream stream, CUcontext* context) {
    return give(context, Call().use<Stream>(stream)->context);
  };
  api.stream_get_priority = [](CUstream stream, int* priority) {
    return give(priority, Call().use<Stream>(stream)->priority);
  };
  api.launch_host_function = [](CUstream stream, CUhostFn function, void* data) {
    Call call;
    return enqueue(call, use_in_context(call, stream), {CU_GRAPH_NODE_TYPE_HOST, [=] { function(data); }});
  };
}

}  // namespace simulated

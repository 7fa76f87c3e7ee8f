#include <gantry/graph_loop.hpp>

#include <optional>

#include <gantry/stream.hpp>

#include "api/src/transfer.hpp"

namespace gantry {

using namespace detail;

namespace {

/// Orders the launch as the captured calls would have been: after the earlier work of each stream that they forked to,
/// and before its later work and the records of their events.
void launch_in_place(const StreamRef& on, const GraphExec& executable, const Capture& capture, Location where) {
  StreamState& stream = *Access::state(on);
  enter("GraphLoop::run", where, [&] {
    for (const auto& fork : capture.forks) {
      if (!fork->is_out_of_reach() && !(fork->is_retired() && fork->timeline().is_idle())) follow(*fork, stream);
    }
  });
  on.launch(executable, where);
  if (!capture.has_events) return;
  enter("GraphLoop::run", where, [&] {
    const std::shared_ptr<backend::Event>& end = capture.fate->end = stream.device().events.take(stream.device());
    const char* const asked = "launching a graph";
    stream.enqueue_uncaptured(asked, [&](backend::Stream& target) { return target.record(*end); });
    capture.fate->kind = Fate::Kind::launched;
    for (const auto& fork : capture.forks) {
      if (!fork->is_retired())
        fork->enqueue_uncaptured(asked, [&](backend::Stream& target) { return target.wait(*end); });
    }
  });
}

}  // namespace

GraphLoop::Outcome GraphLoop::run(const StreamRef& stream, CaptureBody body, Location where) {
  std::shared_ptr<const Capture> capture;
  const std::optional<Graph> graph = try_capture(stream, body, options_.capture, capture, where);
  if (!graph) {
    body.run(stream);
    return Outcome::ran_directly;
  }
  const std::lock_guard lock(mutex_);
  const bool updated = executable_.device() == graph->device() && executable_.try_update(*graph, where);
  if (!updated) executable_ = graph->instantiate(options_.instantiate, where);
  launch_in_place(stream, executable_, *capture, where);
  return updated ? Outcome::updated : Outcome::instantiated;
}

}  // namespace gantry

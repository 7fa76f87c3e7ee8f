#include <gantry/graph_loop.hpp>

#include <optional>

#include <gantry/stream.hpp>

namespace gantry {

GraphLoop::Outcome GraphLoop::run(const StreamRef& stream, detail::CaptureBody body, Location where) {
  const std::optional<Graph> graph = stream.try_capture(body, options_.capture, where);
  if (!graph) {
    body.run(stream);
    return Outcome::ran_directly;
  }
  const std::lock_guard lock(mutex_);
  const bool updated = executable_.device() == graph->device() && executable_.try_update(*graph, where);
  if (!updated) executable_ = graph->instantiate(options_.instantiate, where);
  stream.launch(executable_, where);
  return updated ? Outcome::updated : Outcome::instantiated;
}

}  // namespace gantry

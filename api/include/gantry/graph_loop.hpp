#pragma once

#include <mutex>
#include <utility>

#include <gantry/capture.hpp>
#include <gantry/detail/capture_body.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>
#include <gantry/graph.hpp>

namespace gantry {

struct GraphLoopOptions {
  CaptureOptions capture{};
  InstantiateOptions instantiate{};
};

/// Runs the body of a loop as a graph, although its arguments, and even its shape, may change from turn to turn.
class GANTRY_API GraphLoop {
 public:
  enum class Outcome { instantiated, updated, ran_directly };

  GraphLoop() noexcept = default;
  explicit GraphLoop(const GraphLoopOptions& options) noexcept : options_(options) {}
  GraphLoop(GraphLoop&& other) noexcept { *this = std::move(other); }
  GraphLoop& operator=(GraphLoop&& other) noexcept {
    options_ = other.options_;
    executable_ = std::move(other.executable_);
    return *this;
  }
  ~GraphLoop() = default;

  /// Captures `body` on the stream, updates the executable of the last turn or else makes a new one, and launches it.
  /// If `StreamRef::try_capture` gives nothing, `body` is called once more, and its work runs as it is enqueued; so
  /// what it does on the host must bear repeating. Either way the work is ordered against the streams that it forks to,
  /// and its events can be waited for, though after a graph they have no time.
  Outcome run(const StreamRef& stream, detail::CaptureBody body, Location where = Location::current());

 private:
  GraphLoopOptions options_;
  std::mutex mutex_;
  GraphExec executable_;
};

}  // namespace gantry

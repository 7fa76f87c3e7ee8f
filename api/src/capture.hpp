#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <gantry/graph.hpp>

#include "api/src/node_record.hpp"
#include "backends/contract/stream.hpp"

namespace gantry::detail {

/// What has become of a capture, for the events that were recorded in it.
struct Fate {
  enum class Kind { captured, abandoned, launched };

  std::atomic<Kind> kind{Kind::captured};
  /// Once it is launched in the place of its calls: recorded after that.
  std::shared_ptr<backend::Event> end;
};

/// What the streams of one capture share. Its lock comes after theirs, and serialises their calls of the backend.
struct Capture {
  explicit Capture(std::shared_ptr<Retained> graphs) : retained(std::move(graphs)) {}

  /// Runs `operation(stream, &record)`, which adds one node.
  template <class Operation>
  backend::Status add_node(backend::Stream& stream, const Operation& operation) {
    const auto record = std::make_shared<NodeRecord>();
    const std::lock_guard lock(mutex);
    backend::Status status = operation(stream, record.get());
    if (status.ok()) keep(stream, record);
    return status;
  }

  const std::shared_ptr<Retained> retained;
  const std::shared_ptr<Fate> fate = std::make_shared<Fate>();
  std::mutex mutex;
  NodeRecords records;
  /// The streams that have joined the one that it began on.
  std::vector<std::shared_ptr<StreamState>> forks;
  std::vector<std::unique_ptr<backend::CapturePoint>> points;
  bool has_events = false;
  /// No stream may join any more.
  bool is_ending = false;
  /// The first failure that could not be thrown, since its operation had been enqueued. Ending the capture throws it.
  backend::Status failure;

 private:
  void keep(backend::Stream& stream, const std::shared_ptr<NodeRecord>& record) {
    records.push_back(record);
    backend::Status status = stream.capture_leaves(leaves_);
    if (!status.ok() && failure.ok()) failure = std::move(status);
    if (leaves_.size() == 1) record->node = leaves_.front();
  }

  std::vector<backend::Node> leaves_;
};

/// Where in a capture an event was recorded.
struct CapturedRecord {
  std::weak_ptr<Capture> capture;
  /// Valid until that is ending.
  backend::CapturePoint* point = nullptr;
  std::shared_ptr<const Fate> fate{};
};

/// `StreamRef::try_capture`, which also gives the capture that has ended.
std::optional<Graph> try_capture(const StreamRef& stream, CaptureBody body, const CaptureOptions& options,
                                 std::shared_ptr<const Capture>& ended, Location where);

}  // namespace gantry::detail

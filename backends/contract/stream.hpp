#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gantry/capture.hpp>
#include <gantry/dim3.hpp>
#include <gantry/extent.hpp>
#include <gantry/policies.hpp>

#include "backends/contract/graph.hpp"
#include "backends/contract/module.hpp"
#include "backends/contract/status.hpp"

namespace gantry::backend {

// The core has validated these, and none is empty.

struct Launch {
  const Kernel& kernel;
  Dim3 grid;
  Dim3 block;
  std::size_t shared_bytes;
  /// One pointer for each parameter, valid during the call.
  void* const* arguments;
  // Each of these is at its default on a device without its feature.
  bool cooperative = false;
  bool dependent = false;
  Dim3 cluster{};
  /// For each parameter that is a `ParameterKind::buffer`, the bytes of its view.
  const std::size_t* view_bytes = nullptr;

  bool has_cluster() const noexcept { return cluster != Dim3(); }
  bool is_plain() const noexcept { return !cooperative && !dependent && !has_cluster(); }
};

enum class Direction { device_to_device, host_to_device, device_to_host };

/// Slices of rows of bytes.
struct Box {
  std::size_t bytes = 0;
  std::size_t rows = 1;
  std::size_t slices = 1;

  friend bool operator==(const Box&, const Box&) noexcept = default;

  std::size_t volume() const noexcept { return bytes * rows * slices; }
  bool is_run() const noexcept { return rows == 1 && slices == 1; }
  /// From the first byte to past the last, if there is any.
  std::size_t reach(const Pitches& pitches) const noexcept {
    return (slices - 1) * pitches.slice_bytes + (rows - 1) * pitches.row_bytes + bytes;
  }
};

/// The longest pitch that a backend is given for a row.
constexpr std::size_t most_pitch_bytes = INT32_MAX;

/// The host side is always pinned, and is given by its device address. A pitch counts only along an axis that has more
/// than one. Several slices have several rows each, and a pitch that is a multiple of the rows'.
struct Copy {
  Direction direction;
  Address from;
  Address to;
  Box box;
  Pitches from_pitches{};
  Pitches to_pitches{};
};

struct Fill {
  Address to;
  std::size_t bytes;
  /// The pattern, repeated to fill 32 bits.
  std::uint32_t word;
  /// The pattern's length: 1, 2 or 4. It divides `to`, `bytes` and `pitch`.
  std::uint32_t period;
  /// More than one only for a period of up to `Capabilities::widest_pitched_fill`.
  std::size_t rows = 1;
  std::size_t pitch = 0;
};

/// Runs on a thread of the backend, once for each time that a stream reaches it.
struct HostCall {
  void (*function)(void*) noexcept;
  void* data;

  friend bool operator==(const HostCall&, const HostCall&) noexcept = default;
};

/// Thread-safe. One that was never recorded is complete.
class Event : public Object {
 public:
  virtual Status query(bool& complete) noexcept = 0;
  virtual Status synchronize(WaitMode mode) noexcept = 0;
  /// Both events have timing, and were recorded. Waits for both.
  virtual Status elapsed_since(Event& start, std::chrono::nanoseconds& elapsed) noexcept = 0;
};

/// Optional: names for a stream's work, which a debugger or a profiler shows.
class Labels {
 public:
  /// For all that is enqueued from now on, the outermost first.
  virtual Status set_labels(const std::vector<std::string>& labels) noexcept = 0;

 protected:
  ~Labels() = default;
};

/// The core serialises all calls but `synchronize`. A call that enqueues may block while the queue is full, and
/// enqueues nothing if it fails. During a capture, only `launch`, `copy`, `fill` and `call` enqueue, and the core
/// serialises the calls on all of its streams.
class Stream : public Object {
 public:
  virtual int priority() const noexcept = 0;

  virtual Status launch(const Launch& launch) noexcept = 0;
  virtual Status copy(const Copy& copy) noexcept = 0;
  /// To device memory, on an idle stream. If it is `taken`, the source has been read by the time that this returns.
  virtual Status upload_pageable(std::span<const std::byte> /*from*/, Address /*to*/, bool& /*taken*/) noexcept {
    return {};
  }
  virtual Status fill(const Fill& fill) noexcept = 0;
  virtual Status call(const HostCall& call) noexcept = 0;
  virtual Status replay(Executable& executable) noexcept = 0;
  virtual Status upload(Executable& executable) noexcept = 0;
  virtual Status record(Event& event) noexcept = 0;
  virtual Status wait(Event& event) noexcept = 0;

  /// Records two events with timing, as near as it can to the start and the end of the one launch, copy, fill or replay
  /// that `enqueue` makes, outside any capture. The result is that of `enqueue`.
  virtual Status bracket(Event& start, Event& end, const std::function<Status()>& enqueue, bool& recorded) {
    recorded = record(start).ok();
    Status status = enqueue();
    recorded = recorded && status.ok() && record(end).ok();
    return status;
  }
  virtual Labels* labels() noexcept { return nullptr; }

  virtual Status query(bool& idle) noexcept = 0;
  virtual Status synchronize() noexcept = 0;
  // As `query`, and as `record` of an event without timing; but work that is being gathered need not be sent early.
  virtual Status peek(bool& idle) noexcept { return query(idle); }
  virtual Status mark(Event& event) noexcept { return record(event); }

  virtual Status begin_capture(const CaptureRequest& request) noexcept = 0;
  /// Called on the thread that began the capture. The capture is over even if this fails.
  /// It gives a graph unless the capture was into one.
  virtual Status end_capture(std::unique_ptr<Graph>& graph) noexcept = 0;
  /// Whoever began the capture.
  virtual Status capture_info(CaptureInfo& info) noexcept = 0;
  /// What the stream's next node would depend on.
  virtual Status capture_leaves(std::vector<Node>& leaves) noexcept = 0;
  virtual Status mark_capture(std::unique_ptr<CapturePoint>& point) noexcept = 0;
  /// Adds to the leaves. The stream is in the point's capture, or in none and joins it.
  virtual Status follow(CapturePoint& point) noexcept = 0;
  /// The capture that the stream joined has ended.
  virtual void leave_capture() noexcept = 0;
};

}  // namespace gantry::backend

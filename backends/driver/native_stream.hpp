#pragma once

#include "backends/driver/calls.hpp"

namespace gantry::driver {

/// Within a scope.
template <class Vendor>
typename Vendor::Stream create_stream(int priority) {
  typename Vendor::Stream stream{};
  check<Vendor>(Vendor::api.stream_create(&stream, Vendor::stream_non_blocking, priority), "creating a stream");
  return stream;
}

/// The driver's stream behind one of Gantry's: `Vendor::NativeStream` is this, or has the same members. All but `get`
/// are called within a scope, and one at a time.
template <class Vendor>
class NativeStream {
 public:
  using Handle = typename Vendor::Stream;
  /// What an event keeps for `record`.
  struct EventState {
    void forget(bool /*is_destroyed*/) noexcept {}
  };

  NativeStream(int priority, const Handle* borrowed)
      : handle_(borrowed != nullptr ? *borrowed : create_stream<Vendor>(priority)), is_borrowed_(borrowed != nullptr) {}
  NativeStream(const NativeStream&) = delete;
  NativeStream& operator=(const NativeStream&) = delete;
  ~NativeStream() {
    if (!is_borrowed_) static_cast<void>(Vendor::api.stream_destroy(handle_));
  }

  Handle get() const noexcept { return handle_; }
  /// For other code. From now on it stays the same.
  Handle lend() noexcept { return handle_; }
  /// Of a borrowed one.
  void take_over() noexcept { is_borrowed_ = false; }

  typename Vendor::Result record(typename Vendor::Event event, EventState& /*state*/) noexcept {
    return Vendor::api.event_record(event, handle_);
  }

  /// Calls `begin(handle)`.
  template <class Begin>
  typename Vendor::Result begin_capture(const Begin& begin) noexcept {
    return begin(handle_);
  }
  /// Waits for an event that was recorded in a capture.
  typename Vendor::Result follow(typename Vendor::Event event) noexcept {
    return Vendor::api.stream_wait_event(handle_, event, 0);
  }
  typename Vendor::Result end_capture(typename Vendor::Graph& graph) noexcept {
    return Vendor::api.stream_end_capture(handle_, &graph);
  }

 private:
  Handle handle_;
  bool is_borrowed_;
};

}  // namespace gantry::driver

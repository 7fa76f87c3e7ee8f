#pragma once

#include <chrono>

#include "backends/contract/stream.hpp"
#include "backends/contract/waiting.hpp"
#include "backends/driver/calls.hpp"

namespace gantry::driver {

template <class Vendor>
class Event final : public backend::Event {
 public:
  Event(Home<Vendor> context, bool timing) : context_(context) {
    const Housekeeping<Vendor> scope(context_);
    check<Vendor>(api.event_create(&handle_, timing ? 0 : Vendor::event_without_timing), "creating an event");
    enrol();
  }

  Event(Home<Vendor> context, typename Vendor::Event handle, bool is_owned)
      : context_(context), handle_(handle), is_owned_(is_owned) {
    enrol();
  }

  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override { return as_handle(handle_); }
  Status take_over() noexcept override {
    is_owned_ = true;
    return {};
  }

  typename Vendor::Event handle() const noexcept { return handle_; }

  /// Within a scope.
  typename Vendor::Result record_on(typename Vendor::NativeStream& stream) noexcept {
    return stream.record(handle_, state_);
  }

  Status query(bool& complete) noexcept override {
    const ScopeIfNeeded<Vendor> scope(context_);
    const Relaxed<Vendor> relaxed;
    return answer<Vendor>(api.event_query(handle_), "querying an event", complete);
  }

  Status synchronize(WaitMode mode) noexcept override {
    const ScopeIfNeeded<Vendor> scope(context_);
    const Relaxed<Vendor> relaxed;
    return status_of<Vendor>(wait(handle_, mode), "waiting for an event");
  }

  Status elapsed_since(backend::Event& start, std::chrono::nanoseconds& elapsed) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      const auto first = static_cast<Event&>(start).handle_;
      float milliseconds = 0;
      auto result = Vendor::not_ready;
      // Goes round again if another thread has recorded one of them anew.
      while (result == Vendor::not_ready) {
        for (const auto event : {first, handle_})
          check<Vendor>(wait(event, WaitMode::automatic), "waiting for an event");
        result = api.event_elapsed_time(&milliseconds, first, handle_);
      }
      check<Vendor>(result, "reading the time between events");
      elapsed = std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double, std::milli>(milliseconds));
    });
  }

 private:
  static constexpr auto& api = Vendor::api;

  void enrol() {
    owned_.set(context_, [this] {
      if (is_owned_) static_cast<void>(api.event_destroy(handle_));
      state_.forget(is_owned_);
    });
  }

  /// These drivers fix their own way of waiting when an event or a context is made, so any other way polls.
  static typename Vendor::Result wait(typename Vendor::Event event, WaitMode mode) noexcept {
    auto result = Vendor::success;
    if (mode != WaitMode::automatic || Vendor::polls_for_events)
      backend::poll(mode, [&] { return (result = api.event_query(event)) != Vendor::not_ready; });
    // Even then, for what only a wait does, such as printing.
    return result == Vendor::success ? api.event_synchronize(event) : result;
  }

  Home<Vendor> context_;
  typename Vendor::Event handle_{};
  [[no_unique_address]] typename Vendor::NativeStream::EventState state_;
  bool is_owned_ = true;
  Owned<Vendor> owned_;
};

}  // namespace gantry::driver

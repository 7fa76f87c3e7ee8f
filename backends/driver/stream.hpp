#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "backends/contract/stream.hpp"
#include "backends/driver/calls.hpp"
#include "backends/driver/event.hpp"
#include "backends/driver/graph.hpp"
#include "backends/driver/kernel.hpp"
#include "backends/driver/printing.hpp"

namespace gantry::driver {

/// Within a scope.
template <class Vendor>
CaptureInfo capture_of(typename Vendor::Stream stream) {
  auto status = Vendor::not_capturing;
  typename Vendor::CaptureId id = 0;
  const auto result = Vendor::api.stream_capture_info(stream, &status, &id);
  // The default stream can take no work while a stream that blocks on it is capturing.
  if (result == Vendor::capturing_implicitly) return {CaptureStatus::invalidated};
  check<Vendor>(result, "asking whether a stream is capturing");
  if (status == Vendor::capturing) return {CaptureStatus::active, id};
  return {status == Vendor::not_capturing ? CaptureStatus::none : CaptureStatus::invalidated};
}

/// An event of its own, since a capture leaves one unfit for any other use.
template <class Vendor>
struct CapturePoint final : backend::CapturePoint {
  explicit CapturePoint(Home<Vendor> context) : event(context, false) {}

  Event<Vendor> event;
};

template <class Vendor>
class Stream final : public backend::Stream {
 public:
  using Handle = typename Vendor::Stream;

  /// Makes a stream, unless it is given one to borrow.
  Stream(Home<Vendor> context, int priority, Printing<Vendor>& printing, const Handle* borrowed = nullptr)
      : context_(context), priority_(priority), printing_(printing), is_plain_(borrowed == nullptr) {
    const Housekeeping<Vendor> scope(context_);
    std::construct_at(&native_, priority, borrowed);
    owned_.set(context_, [this] {
      printing_.remove(native());
      std::destroy_at(&native_);
    });
    if (borrowed == nullptr) printing_.add(native());
  }

  ~Stream() override {}  // NOLINT(modernize-use-equals-default): the union would delete it.

  /// For the backend's own use, now: it may be another later.
  Handle handle() noexcept { return native().get(); }

  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override {
    const Scope scope(context_);
    return as_handle(native().lend());
  }

  Status take_over() noexcept override {
    return guarded([&] {
      const Scope scope(context_);
      if (std::ranges::count(Vendor::default_streams(), handle()) != 0)
        backend::fail(ErrorCode::invalid_argument, "a default stream cannot be adopted; borrow it");
      if (capture_of<Vendor>(handle()).status != CaptureStatus::none)
        backend::fail(ErrorCode::invalid_argument, "a stream that is capturing cannot be adopted; borrow it");
      own();
    });
  }

  /// Of a borrowed one.
  void own() {
    printing_.add(native());
    native().take_over();
  }

  int priority() const noexcept override { return priority_; }

  Status launch(const backend::Launch& launch) noexcept override {
    if (!needs_scope() && !kernel_of(launch).needs_scope() && launch.is_plain()) [[likely]]
      return launch_plain(launch);
    const Scope scope(context_);
    if (Status refusal = Vendor::check_launch(launch, handle()); !refusal.ok()) return refusal;
    if constexpr (Vendor::has_launch_attributes) {
      if (launch.dependent || launch.has_cluster())
        return status_of<Vendor>(Vendor::launch_with_attributes(kernel_of(launch).handle(), launch, handle()),
                                 "a launch");
    }
    return launch.cooperative ? launch_cooperative(launch) : launch_plain(launch);
  }

  Status copy(const backend::Copy& copy) noexcept override {
    const ScopeIfNeeded<Vendor> scope(context_,
                                      needs_scope() || !copy.box.is_run() || Vendor::misleads_copy(context_, copy));
    return status_of<Vendor>(Vendor::copy(copy, handle()), "a copy");
  }

  Status upload_pageable(std::span<const std::byte> from, backend::Address to, bool& taken) noexcept override {
    if constexpr (Vendor::uploads_pageable) {
      if (!is_plain_) return {};
      const Housekeeping<Vendor> scope(context_);
      return status_of<Vendor>(Vendor::upload_pageable(from, to, handle(), taken), "a copy");
    }
    return {};
  }

  Status fill(const backend::Fill& fill) noexcept override {
    const Scope scope(context_);
    if (fill.rows != 1) return status_of<Vendor>(Vendor::fill_rows(fill, handle()), "a fill");
    const auto to = std::bit_cast<typename Vendor::DevicePointer>(fill.to);
    const auto word = static_cast<typename Vendor::FillWord>(fill.word);
    const std::size_t count = fill.bytes / fill.period;
    return status_of<Vendor>(fill.period == 1 ? api.fill_8(to, static_cast<std::uint8_t>(fill.word), count, handle())
                             : fill.period == 2
                                 ? api.fill_16(to, static_cast<std::uint16_t>(fill.word), count, handle())
                                 : api.fill_32(to, word, count, handle()),
                             "a fill");
  }

  Status call(const backend::HostCall& call) noexcept override {
    const Scope scope(context_);
    return status_of<Vendor>(api.launch_host_function(handle(), call.function, call.data), "adding a host callback");
  }

  Status replay(backend::Executable& executable) noexcept override {
    const Scope scope(context_);
    return static_cast<Executable<Vendor>&>(executable).launch(native());
  }

  Status upload(backend::Executable& executable) noexcept override {
    const Housekeeping<Vendor> scope(context_);
    return static_cast<Executable<Vendor>&>(executable).upload(handle());
  }

  Status record(backend::Event& event) noexcept override {
    const ScopeIfNeeded<Vendor> scope(context_, needs_scope());
    return status_of<Vendor>(static_cast<Event<Vendor>&>(event).record_on(native()), "recording an event");
  }

  Status wait(backend::Event& event) noexcept override {
    const Scope scope(context_);
    return status_of<Vendor>(api.stream_wait_event(handle(), static_cast<Event<Vendor>&>(event).handle(), 0),
                             "making a stream wait for an event");
  }

  Status query(bool& idle) noexcept override {
    const ScopeIfNeeded<Vendor> scope(context_, needs_scope());
    const Relaxed<Vendor> relaxed;
    return answer<Vendor>(api.stream_query(handle()), "querying a stream", idle);
  }

  Status synchronize() noexcept override {
    const ScopeIfNeeded<Vendor> scope(context_, needs_scope());
    const Relaxed<Vendor> relaxed;
    return status_of<Vendor>(api.stream_synchronize(handle()), "waiting for a stream");
  }

  Status begin_capture(const backend::CaptureRequest& request) noexcept override {
    return guarded([&] {
      const Scope scope(context_);
      auto* const into = static_cast<Graph<Vendor>*>(request.into);
      const auto mode = Vendor::capture_modes.at(static_cast<std::size_t>(request.mode));
      std::vector<Node> after(request.after.size());
      std::ranges::transform(request.after, after.begin(), [](auto node) { return std::bit_cast<Node>(node); });
      const auto begin = [&](Handle stream) {
        return into == nullptr
                   ? api.stream_begin_capture(stream, mode)
                   : api.stream_capture_into(stream, into->handle(), after.data(), nullptr, after.size(), mode);
      };
      check<Vendor>(native().begin_capture(begin), "beginning a capture");
      capturing_into_ = into;
    });
  }

  Status end_capture(std::unique_ptr<backend::Graph>& graph) noexcept override {
    return guarded([&] {
      const Scope scope(context_);
      if (Graph<Vendor>* into = std::exchange(capturing_into_, nullptr)) {
        into->end_capture(native());
      } else {
        graph = std::make_unique<Graph<Vendor>>(context_, native());
      }
    });
  }

  Status capture_info(CaptureInfo& info) noexcept override {
    const Scope scope(context_);
    return guarded([&] { info = capture_of<Vendor>(handle()); });
  }

  Status capture_leaves(std::vector<backend::Node>& leaves) noexcept override {
    return guarded([&] {
      const Scope scope(context_);
      const Node* nodes = nullptr;
      std::size_t count = 0;
      check<Vendor>(Vendor::capture_leaves(handle(), nodes, count), "asking for a capture's leaves");
      leaves.clear();
      for (const Node node : std::span(nodes, count)) leaves.push_back(std::bit_cast<backend::Node>(node));
    });
  }

  Status mark_capture(std::unique_ptr<backend::CapturePoint>& point) noexcept override {
    return guarded([&] {
      const Scope scope(context_);
      auto made = std::make_unique<CapturePoint<Vendor>>(context_);
      check<Vendor>(api.event_record(made->event.handle(), handle()), "recording an event");
      point = std::move(made);
    });
  }

  Status follow(backend::CapturePoint& point) noexcept override {
    const Scope scope(context_);
    const auto event = static_cast<CapturePoint<Vendor>&>(point).event.handle();
    return status_of<Vendor>(native().follow(event), "making a stream wait for an event");
  }

  void leave_capture() noexcept override {}

 private:
  using Node = typename Vendor::Node;
  using Scope = typename Vendor::Scope;
  static constexpr auto& api = Vendor::api;

  typename Vendor::NativeStream& native() noexcept { return native_; }

  bool needs_scope() noexcept { return Vendor::needs_scope(handle()); }

  static const Kernel<Vendor>& kernel_of(const backend::Launch& launch) noexcept {
    return static_cast<const Kernel<Vendor>&>(launch.kernel);
  }

  template <class Function, class... Extra>
  auto launch_with(Function function, const backend::Launch& launch, Extra... extra) noexcept {
    const Dim3& grid = launch.grid;
    const Dim3& block = launch.block;
    return function(kernel_of(launch).handle(), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                    static_cast<unsigned>(launch.shared_bytes), handle(), const_cast<void**>(launch.arguments),
                    extra...);
  }

  Status launch_plain(const backend::Launch& launch) noexcept {
    if constexpr (Vendor::has_launch_attributes) {
      // It is the quicker call, even with none.
      if (api.launch_with_attributes != nullptr) [[likely]]
        return status_of<Vendor>(Vendor::launch_with_attributes(kernel_of(launch).handle(), launch, handle()),
                                 "a launch");
    }
    return status_of<Vendor>(launch_with(api.launch_kernel, launch, nullptr), "a launch");
  }

  Status launch_cooperative(const backend::Launch& launch) noexcept {
    return status_of<Vendor>(launch_with(api.launch_cooperative_kernel, launch), "a cooperative launch");
  }

  Home<Vendor> context_;
  /// Made and destroyed within a scope. If the context has gone first, it must never be destroyed.
  union {
    typename Vendor::NativeStream native_;
  };
  int priority_;
  Printing<Vendor>& printing_;
  /// Any other may wait for the default stream, however idle it is.
  bool is_plain_;
  Graph<Vendor>* capturing_into_ = nullptr;
  Owned<Vendor> owned_;
};

}  // namespace gantry::driver

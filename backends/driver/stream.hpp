#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>

#include "backends/contract/stream.hpp"
#include "backends/driver/calls.hpp"
#include "backends/driver/event.hpp"
#include "backends/driver/graph.hpp"
#include "backends/driver/kernel.hpp"
#include "backends/driver/printing.hpp"

namespace gantry::driver {

/// As `backend::NativeStreams::capture_id`. Within a scope.
template <class Vendor>
std::uint64_t capture_of(typename Vendor::Stream stream) {
  auto status = Vendor::not_capturing;
  typename Vendor::CaptureId id = 0;
  const auto result = Vendor::api.stream_capture_info(stream, &status, &id);
  // The default stream is as good as capturing while a stream that blocks on it is.
  if (result == Vendor::capturing_implicitly) return UINT64_MAX;
  check<Vendor>(result, "asking whether a stream is capturing");
  return status == Vendor::not_capturing ? 0 : id + 1;
}

template <class Vendor>
class Stream final : public backend::Stream {
 public:
  using Context = typename Vendor::Context;
  using Handle = typename Vendor::Stream;

  Stream(Context context, int priority, Printing<Vendor>& printing)
      : context_(context), priority_(priority), printing_(&printing) {
    const Housekeeping<Vendor> scope(context_);
    printing.add(native_.emplace(priority, nullptr));
  }

  Stream(Context context, Handle borrowed) : context_(context) {
    const Housekeeping<Vendor> scope(context_);
    if (borrowed == Vendor::per_thread_stream()) {
      backend::fail(ErrorCode::invalid_argument,
                    "the per-thread default stream cannot be borrowed, since it is another stream on each thread");
    }
    Vendor::check_borrowed(context_, borrowed);
    check<Vendor>(api.stream_get_priority(borrowed, &priority_), "reading a stream's priority");
    native_.emplace(priority_, &borrowed);
  }

  ~Stream() override {
    if (printing_ != nullptr) printing_->remove(native());
    const Housekeeping<Vendor> scope(context_);
    native_.reset();
  }

  /// For the backend's own use, now: it may be another later.
  Handle handle() noexcept { return native().get(); }

  Handle lend() noexcept {
    const Scope scope(context_);
    return native().lend();
  }

  int priority() const noexcept override { return priority_; }

  Status launch(const backend::Launch& launch) noexcept override {
    if (!Vendor::needs_scope(handle()) && launch.is_plain()) [[likely]]
      return launch_plain(launch);
    const Scope scope(context_);
    if (Status refusal = Vendor::check_launch(launch, handle()); !refusal.ok()) return refusal;
    if constexpr (Vendor::has_launch_attributes) {
      if (launch.dependent || launch.has_cluster())
        return status_of<Vendor>(Vendor::launch_with_attributes(function_of(launch), launch, handle()), "a launch");
    }
    return launch.cooperative ? launch_cooperative(launch) : launch_plain(launch);
  }

  Status copy(const backend::Copy& copy) noexcept override {
    const Scope scope(context_);
    return status_of<Vendor>(Vendor::copy(copy, handle()), "a copy");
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
    return status_of<Vendor>(static_cast<Executable<Vendor>&>(executable).launch(native()), "launching a graph");
  }

  Status record(backend::Event& event) noexcept override {
    const Scope scope(context_);
    return status_of<Vendor>(static_cast<Event<Vendor>&>(event).record_on(native()), "recording an event");
  }

  Status wait(backend::Event& event) noexcept override {
    const Scope scope(context_);
    return status_of<Vendor>(api.stream_wait_event(handle(), static_cast<Event<Vendor>&>(event).handle(), 0),
                             "making a stream wait for an event");
  }

  Status query(bool& idle) noexcept override {
    const Housekeeping<Vendor> scope(context_);
    return answer<Vendor>(api.stream_query(handle()), "querying a stream", idle);
  }

  Status synchronize() noexcept override {
    const Housekeeping<Vendor> scope(context_);
    return status_of<Vendor>(api.stream_synchronize(handle()), "waiting for a stream");
  }

  Status begin_capture() noexcept override {
    const Scope scope(context_);
    return status_of<Vendor>(native().begin_capture(), "beginning a capture");
  }

  Status end_capture(std::unique_ptr<backend::Graph>& graph) noexcept override {
    return guarded([&] { graph = std::make_unique<Graph<Vendor>>(context_, native()); });
  }

  Status capture_id(std::uint64_t& id) noexcept {
    const Scope scope(context_);
    return guarded([&] { id = capture_of<Vendor>(handle()); });
  }

 private:
  using Scope = typename Vendor::Scope;
  static constexpr auto& api = Vendor::api;

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  typename Vendor::NativeStream& native() noexcept { return *native_; }

  static auto function_of(const backend::Launch& launch) noexcept {
    return static_cast<const Kernel<Vendor>&>(launch.kernel).handle();
  }

  template <class Function, class... Extra>
  auto launch_with(Function function, const backend::Launch& launch, Extra... extra) noexcept {
    const Dim3& grid = launch.grid;
    const Dim3& block = launch.block;
    return function(function_of(launch), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                    static_cast<unsigned>(launch.shared_bytes), handle(), const_cast<void**>(launch.arguments),
                    extra...);
  }

  Status launch_plain(const backend::Launch& launch) noexcept {
    return status_of<Vendor>(launch_with(api.launch_kernel, launch, nullptr), "a launch");
  }

  Status launch_cooperative(const backend::Launch& launch) noexcept {
    return status_of<Vendor>(launch_with(api.launch_cooperative_kernel, launch), "a cooperative launch");
  }

  Context context_;
  /// Empty only while it is made and destroyed, which must be within a scope.
  std::optional<typename Vendor::NativeStream> native_;
  int priority_ = 0;
  /// Null if the stream is borrowed.
  Printing<Vendor>* printing_ = nullptr;
};

}  // namespace gantry::driver

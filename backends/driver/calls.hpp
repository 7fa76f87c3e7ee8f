#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string_view>
#include <utility>

#include "backends/contract/inventory.hpp"
#include "backends/contract/module.hpp"
#include "backends/contract/status.hpp"

// The backend for a driver API shaped like CUDA's, written once over a `Vendor`. That traits type names the handle
// types and constants, and has:
//   api                          the driver's functions, under the names used here
//   start()                      fills those in, starts the driver, and gives its name and version
//   attributes                   the `Attributes` of its devices
//   complete(properties, ...)    fills in what those leave out
//   capabilities(properties)     all but the priorities, and the features that every such driver has
//   open(device), close(...)     take and let go of its primary context; the second also ends any other, by `Tenure`
//   has_separate_contexts        whether it has `create(device, flags)` and `check_adoptable(device, context)`
//   controls_contexts()          whether it has what backends/driver/contexts.hpp calls
//   generation_of(context)       changes when a primary context is reset
//   describe(result)             the neutral code, the native result and the driver's explanation
//   Scope(context)               makes a context current, and restores the caller's
//   NativeStream                 as `driver::NativeStream`
//   polls_for_events             whether even a wait in the driver's own way must poll first
//   wait_for_all()               on the host, for the current device
//   needs_scope(stream)          whether a plain launch on it depends on the current context
//   misleads_copy(context, run)  whether the current context, or the lack of one, would make a copy in that one fail
//   handles_give_context()       whether functions, events and such streams need no scope for their commonest calls
//   check_launch(launch, ...)    refuses one that the driver would get wrong; asked only within a scope
//   copy(copy, stream)           enqueues it
//   uploads_pageable             whether it has `upload_pageable(from, to, stream, taken)`, as in `backend::Stream`
//   fill_rows(fill, stream)      enqueues one that has several
//   attach(stream, ...)          as in `backend::ManagedMemory`
//   advice                       its values for `Advice`, in that order
//   orders_replays               whether the driver keeps the launches of one graph from overlapping
//   checks_updates               whether it refuses a graph of another shape, and refuses before it changes anything
//   capture_modes, node_types    its values for `CaptureMode` and for `NodeKind`, in those orders
//   capture_leaves(stream, ...)  as in `backend::Stream`
//   node_dependencies(node, ...) lists them, as `api.graph_nodes` does a graph's nodes
//   update(executable, ...)      gives the reason too, if the failure is a refusal
//   set_copy(...), set_fill(...) give an executable's node the parameters of another graph's
//   texture_limits(device, ...)  nothing if it has no textures; else it adds the features that go with them
//   create_surface(...)          of an array
//   copy_texels(copy, ...)       enqueues it, given the array of each side or null
//   check_borrowed(...)          refuses a stream of another context
//   default_streams()            its handles for `backend::DefaultStream`, in that order
//   identify(stream, number)     as `backend::NativeObjects::identify_stream`, of a stream that is not capturing
//   pointer_attributes           its `PointerAttributes`
//   external_memory(context)     null if it has none, as is `semaphores(context)`
//   profiling(context, ...)      null if it has none
//   read_versions, describe_code as in `backend::Plugin`, as is `annotations`
//   rate(architecture, ...)      as in `backend::Device`
//   allow_shared(function, ...)  raises its limit of dynamic shared memory
//   prefer_cache(function, ...)  as in `backend::Kernel`
//   has_launch_attributes        whether it has `launch_with_attributes(function, launch, stream)`
//   pool_attributes              its values for `backend::PoolAttribute`, in that order
//   linker(context, ...)         null if it has none
//   prints(code)                 whether a kernel of it may
//   load(...)                    makes a module, whose kernels are `driver::Kernel`s; the properties outlive it
//   wrap_module(...)             the same over a handle
namespace gantry::driver {

using backend::guarded;
using backend::Status;

template <class Vendor>
[[gnu::cold]] [[gnu::noinline]] ErrorDetails failure_of(typename Vendor::Result result, std::string_view doing) {
  ErrorDetails details = Vendor::describe(result);
  details.message = text::join(doing, " failed");
  return details;
}

template <class Vendor>
Status status_of(typename Vendor::Result result, std::string_view doing) noexcept {
  if (result == Vendor::success) [[likely]]
    return {};
  return Status(failure_of<Vendor>(result, doing));
}

template <class Vendor>
void check(typename Vendor::Result result, std::string_view doing) {
  if (result != Vendor::success) throw backend::Failure(failure_of<Vendor>(result, doing));
}

/// The neutral code of a result: that in the table, or what the numbering that both drivers share says of it.
template <class Result, std::size_t count>
ErrorCode neutral_code(const std::array<std::pair<Result, ErrorCode>, count>& table, int result) {
  constexpr int first_of_capture = 900;
  constexpr int last_of_capture = 908;
  if (result >= first_of_capture && result <= last_of_capture) return ErrorCode::capture_failed;
  const auto* found = std::ranges::find(table, result, [](const auto& row) -> int { return row.first; });
  return found != table.end() ? found->second : ErrorCode::backend_failure;
}

/// For calls that enqueue nothing. While a capture is under way, drivers refuse many of them in case the graph was
/// meant to include them, and invalidate the capture, unless the thread says that it knows better.
template <class Vendor>
class Relaxed {
 public:
  Relaxed() noexcept { exchange(); }
  Relaxed(const Relaxed&) = delete;
  Relaxed& operator=(const Relaxed&) = delete;
  ~Relaxed() { exchange(); }

 private:
  void exchange() noexcept { static_cast<void>(Vendor::api.exchange_capture_mode(&mode_)); }

  typename Vendor::CaptureMode mode_ = Vendor::capture_relaxed;
};

/// That, within a scope.
template <class Vendor>
class Housekeeping {
 public:
  explicit Housekeeping(typename Vendor::Context context) noexcept : scope_(context) {}

 private:
  typename Vendor::Scope scope_;
  Relaxed<Vendor> relaxed_;
};

/// For one of those commonest calls.
template <class Vendor>
class ScopeIfNeeded {
 public:
  explicit ScopeIfNeeded(typename Vendor::Context context, bool stream_needs_one = false) noexcept
      : scope_(stream_needs_one || !Vendor::handles_give_context() ? Scope(std::in_place, context) : Scope()) {}

 private:
  using Scope = std::optional<typename Vendor::Scope>;

  Scope scope_;
};

/// How a device has its context.
enum class Tenure { primary, owned, borrowed };

/// A context, and what Gantry has in it.
template <class Vendor>
struct Home {
  operator typename Vendor::Context() const noexcept { return handle; }

  typename Vendor::Context handle;
  backend::Inventory* inventory;
};

/// Frees an object of the driver's, within a scope, as its owner or its context goes. It is the last member.
template <class Vendor>
class Owned {
 public:
  template <class Free>
  void set(Home<Vendor> context, const Free& free) {
    item_.hold(*context.inventory, [handle = context.handle, free] {
      const Housekeeping<Vendor> scope(handle);
      static_cast<void>(free());
    });
  }

 private:
  backend::Inventory::Item item_;
};

template <class Attribute>
struct PointerAttributes {
  Attribute device_pointer;
  Attribute host_pointer;
  Attribute is_managed;
  Attribute ordinal;
  Attribute range_start;
  Attribute range_bytes;
  /// Whether it is neither a pool's nor mapped into a reserved range. Absent if the driver does not tell.
  std::optional<Attribute> is_plain{};
};

template <class Native>
backend::Handle as_handle(Native native) noexcept {
  return std::bit_cast<backend::Handle>(native);
}

/// Whether the driver has all of these optional functions.
template <class... Functions>
bool has_all(Functions... functions) noexcept {
  return ((functions != nullptr) && ...);
}

/// The outcome of a query, for which "not ready" is an answer.
template <class Vendor>
Status answer(typename Vendor::Result result, std::string_view doing, bool& ready) noexcept {
  ready = result == Vendor::success;
  return result == Vendor::not_ready ? Status() : status_of<Vendor>(result, doing);
}

}  // namespace gantry::driver

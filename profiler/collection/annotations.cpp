// Ranges and marks, and what else an external profiler is told.

#include "profiler/collection/annotations.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <thread>

#include "api/src/backend.hpp"
#include "base/os/system.hpp"
#include "profiler/collection/hub.hpp"
#include "profiler/collection/trace_session.hpp"

namespace gantry {

struct detail::RangeState {
  std::string name;
  std::thread::id thread = std::this_thread::get_id();
  Watcher::Call traced{};
  bool is_in_nvtx = false;
};

namespace profiler {
namespace {

using namespace detail;

constexpr const char* external_variable = "GANTRY_EXTERNAL_PROFILER";

/// What Nsight Systems and Nsight Compute set for the programs that they start.
constexpr std::array profiler_variables{"NSYS_PROFILING_SESSION_ID", "NV_COMPUTE_PROFILER_PERFWORKS_DIR",
                                        "NV_NSIGHT_INJECTION_TRANSPORT_TYPE"};
/// Of tools that show ranges, and beside which a trace may still run.
constexpr std::array listener_variables{backend::Annotations::variable, "ENABLE_VULKAN_RENDERDOC_CAPTURE"};

bool is_set(const char* variable) { return !os::environment(variable).empty(); }

std::optional<bool> is_under_profiler() {
  return os::environment_switch(external_variable, std::ranges::any_of(profiler_variables, is_set));
}

[[maybe_unused]] const bool annotates_from_load = [] {
  const bool wanted = is_under_profiler().value_or(false) || std::ranges::any_of(listener_variables, is_set);
  if (wanted) begin_annotating();
  return wanted;
}();

struct Shared {
  /// A range may end in any order, and on any thread.
  std::mutex ranges_mutex;
  std::vector<const RangeState*> ranges;
  std::mutex collecting_mutex;
  bool is_collecting = false;
};

Shared& shared() {
  static auto* const instance = new Shared;
  return *instance;
}

const backend::Annotations* nvtx() {
  static const backend::Annotations* const found = [] {
    const backend::Annotations* first = nullptr;
    for (const auto& backend : all_backends()) {
      if (first == nullptr && backend->is_standard()) first = backend->annotations();
    }
    return first;
  }();
  return found;
}

/// Null unless something listens.
const backend::Annotations* heard_nvtx() {
  return is_annotating() && is_set(backend::Annotations::variable) ? nvtx() : nullptr;
}

void set_collecting(DeviceState& device, bool collecting) {
  backend::Profiling* profiling = device.driver->profiling();
  if (profiling == nullptr || !backend::guarded([&] { device.require_healthy(); }).ok()) return;
  if (device.driver->is_intact()) device.check(profiling->set_collecting(collecting));
}

void set_collecting(bool collecting, Location where) {
  enter(nullptr, where, [&] {
    const std::lock_guard lock(shared().collecting_mutex);
    if (std::exchange(shared().is_collecting, collecting) == collecting) return;
    for (DeviceState* device : live_devices()) set_collecting(*device, collecting);
  });
}

bool is_heeded() noexcept { return watcher() != nullptr && is_running(); }

}  // namespace

Range::Range(std::string_view name) {
  if (!is_heeded()) [[likely]]
    return;
  auto state = std::make_unique<RangeState>(RangeState{std::string(name)});
  if (const auto trace = as_trace(current_session())) state->traced = TraceSession::begin_range(trace, name);
  if (is_annotating()) {
    const std::lock_guard lock(shared().ranges_mutex);
    shared().ranges.push_back(state.get());
  }
  if (const backend::Annotations* listener = heard_nvtx()) state->is_in_nvtx = listener->push(state->name.c_str());
  state_ = state.release();
}

Range::~Range() {
  if (state_ == nullptr || phase == Phase::forked) [[likely]]
    return;
  const std::unique_ptr<RangeState> state(state_);
  if (state->is_in_nvtx && state->thread == std::this_thread::get_id() && is_running()) nvtx()->pop();
  const std::lock_guard lock(shared().ranges_mutex);
  std::erase(shared().ranges, state.get());
}

void mark(std::string_view name) {
  if (!is_heeded()) [[likely]]
    return;
  if (const auto trace = as_trace(current_session())) trace->mark(name);
  if (const backend::Annotations* listener = heard_nvtx()) listener->mark(std::string(name).c_str());
}

bool has_external_profiler() {
  const std::optional<bool> found = is_under_profiler();
  if (!found)
    fail(ErrorCode::invalid_argument, external_variable, " is '", os::environment(external_variable),
         "'; use on or off");
  return *found;
}

void start(Location where) { set_collecting(true, where); }

void stop(Location where) { set_collecting(false, where); }

std::vector<std::string> open_ranges() {
  std::vector<std::string> names;
  const std::lock_guard lock(shared().ranges_mutex);
  for (const RangeState* range : shared().ranges) {
    if (range->thread == std::this_thread::get_id()) names.push_back(range->name);
  }
  return names;
}

void collect_if_started(DeviceState& device) {
  const std::lock_guard lock(shared().collecting_mutex);
  if (shared().is_collecting) set_collecting(device, true);
}

std::string missing_nvtx_listener() {
  return !is_set(backend::Annotations::variable) && nvtx() != nullptr ? nvtx()->listener() : "";
}

}  // namespace profiler
}  // namespace gantry

#include "profiler/collection/event_log.hpp"

#include <algorithm>
#include <new>
#include <tuple>
#include <utility>

#include "base/demangle.hpp"
#include "base/os/system.hpp"

namespace gantry::profiler {
namespace {

using std::chrono::nanoseconds;

/// What a name or a track takes beside its text.
constexpr std::size_t entry_bytes = 192;

nanoseconds end_of(const TraceEvent& event) {
  return event.duration ? event.start + *event.duration : nanoseconds::max();
}

/// A vendor's call takes the id of the call of Gantry's that it is within, or else a new one. So does its work.
void link(Trace& trace, std::uint64_t next_id) {
  struct Link {
    std::uint64_t id;
    bool is_overhead;
  };
  std::unordered_map<std::uint64_t, Link> links;
  std::vector<std::vector<const TraceEvent*>> open(trace.tracks.size());
  for (TraceEvent& event : trace.events) {
    if (event.kind != EventKind::call && event.kind != EventKind::driver_call) continue;
    std::vector<const TraceEvent*>& outer = open[event.track];
    while (!outer.empty() && end_of(*outer.back()) <= event.start) outer.pop_back();
    if (event.kind == EventKind::call) {
      outer.push_back(&event);
    } else if (event.id >= vendor_id) {
      const auto [found, is_new] = links.try_emplace(event.id);
      if (is_new)
        found->second = outer.empty() ? Link{next_id++, false} : Link{outer.back()->id, outer.back()->is_overhead};
      event.id = found->second.id;
      event.is_overhead = found->second.is_overhead;
    }
  }
  for (TraceEvent& event : trace.events) {
    if (event.id < vendor_id) continue;
    const auto found = links.find(event.id);
    event.id = found != links.end() ? found->second.id : 0;
  }
}

}  // namespace

Place this_thread() noexcept {
  static thread_local std::uint32_t id = 0;
  if (id == 0) id = os::thread_id();
  return {{}, id};
}

std::string name_of_call(std::string_view declaration) {
  constexpr std::string_view space = "gantry::";
  std::string name(declaration.substr(0, declaration.find('(')));
  if (const std::size_t at = name.rfind(space); at != std::string::npos) name.erase(0, at + space.size());
  for (const auto& [internal, known] :
       {std::pair{"detail::", ""}, {"Ref::", "::"}, {"Base::", "::"}, {"_untyped", ""}}) {
    if (const std::size_t at = name.find(internal); at != std::string::npos)
      name.replace(at, std::string_view(internal).size(), known);
  }
  return name;
}

EventLog::EventLog(std::size_t max_bytes) : room_(max_bytes) {
  // Pages cost nothing until they are used, whereas growing would stop every thread, and need the room twice.
  try {
    trace_.events.reserve(std::min(max_bytes, TraceOptions().max_bytes) / sizeof(TraceEvent));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): then it grows.
  }
}

bool EventLog::charge(std::size_t bytes) noexcept {
  const bool fits = bytes <= room_;
  room_ = fits ? room_ - bytes : 0;
  return fits;
}

bool EventLog::describe(TraceEvent& event, std::string_view name, Place place) {
  if (!charge(sizeof event)) return false;
  const bool is_call = event.kind == EventKind::call;
  const bool is_kernel = event.kind == EventKind::kernel;
  Names& names = names_[is_call ? 0 : is_kernel ? 1 : 2];
  auto named = names.find(name);
  if (named == names.end()) {
    const std::string shown = is_call ? name_of_call(name) : is_kernel ? text::demangled(name) : std::string(name);
    if (!charge(entry_bytes + name.size() + shown.size())) return false;
    named = names.emplace(name, Name(shown)).first;
  }
  event.name = named->second;

  auto device = tracks_.find(place.device);
  if (device == tracks_.end()) device = tracks_.try_emplace(std::string(place.device)).first;
  auto track = device->second.find(place.number);
  if (track == device->second.end()) {
    if (!charge(entry_bytes)) return false;
    trace_.tracks.push_back({device->first, place.number});
    track = device->second.emplace(place.number, trace_.tracks.size() - 1).first;
  }
  event.track = track->second;
  return true;
}

std::optional<std::size_t> EventLog::add(TraceEvent event, std::string_view name, Place place) noexcept {
  const std::lock_guard lock(mutex_);
  try {
    if (!is_taken_ && describe(event, name, place)) {
      trace_.events.push_back(std::move(event));
      return trace_.events.size() - 1;
    }
  } catch (const std::exception&) {
    room_ = 0;
  }
  ++trace_.dropped;
  return std::nullopt;
}

bool EventLog::prepare(TraceEvent& event, std::string_view name, Place place) noexcept {
  const std::lock_guard lock(mutex_);
  try {
    if (!is_taken_ && describe(event, name, place)) return true;
  } catch (const std::exception&) {
    room_ = 0;
  }
  ++trace_.dropped;
  return false;
}

void EventLog::add(TraceEvent event) noexcept {
  const std::lock_guard lock(mutex_);
  try {
    if (!is_taken_) trace_.events.push_back(std::move(event));
  } catch (const std::exception&) {
    ++trace_.dropped;
  }
}

void EventLog::end(std::size_t index, nanoseconds now) noexcept {
  const std::lock_guard lock(mutex_);
  if (!is_taken_) trace_.events[index].duration = now - trace_.events[index].start;
}

void EventLog::lose(std::uint64_t count) noexcept {
  const std::lock_guard lock(mutex_);
  trace_.dropped += count;
}

void EventLog::note(std::string note) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(trace_.notes, note) == 0) trace_.notes.push_back(std::move(note));
}

void EventLog::stretch(const std::vector<std::uint32_t>& tracks, nanoseconds origin, double factor) {
  const auto stretched = [&](nanoseconds time) {
    return origin + std::chrono::round<nanoseconds>((time - origin) * factor);
  };
  const std::lock_guard lock(mutex_);
  if (is_taken_) return;
  std::vector<bool> is_chosen(trace_.tracks.size());
  for (const std::uint32_t track : tracks) is_chosen[track] = true;
  for (TraceEvent& event : trace_.events) {
    if (!is_chosen[event.track] || !event.duration) continue;
    const nanoseconds end = stretched(event.start + *event.duration);
    event.start = stretched(event.start);
    event.duration = end - event.start;
  }
}

Trace EventLog::take(nanoseconds start, nanoseconds end, std::uint64_t first_free_id) {
  std::unique_lock lock(mutex_);
  is_taken_ = true;
  Trace trace = std::exchange(trace_, {});
  lock.unlock();

  std::erase_if(trace.events, [&](const TraceEvent& event) { return event.start < start; });
  std::ranges::sort(trace.events, [](const TraceEvent& one, const TraceEvent& other) {
    return std::tuple(one.start, end_of(other), one.kind) < std::tuple(other.start, end_of(one), other.kind);
  });
  link(trace, first_free_id);
  for (TraceEvent& event : trace.events) {
    // A device's clock is known to within microseconds only.
    if (!event.is_overhead) end = std::max(end, event.start + event.duration.value_or(nanoseconds()));
    event.start -= start;
  }
  trace.duration = end - start;
  if (trace.events.size() < trace.events.capacity() / 8) trace.events.shrink_to_fit();
  return trace;
}

}  // namespace gantry::profiler

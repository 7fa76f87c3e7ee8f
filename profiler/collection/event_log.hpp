#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include <gantry/profiler/trace.hpp>

namespace gantry::profiler {

/// A `Track` that owns nothing.
struct Place {
  std::string_view device;
  std::uint64_t number;
};

Place this_thread() noexcept;

/// Marks an id as the vendor's own number for a call, which `EventLog::take` replaces.
constexpr std::uint64_t vendor_id = std::uint64_t{1} << 63U;

/// "Stream::launch", of a declaration such as "void gantry::StreamRef::launch_untyped(int) const".
std::string name_of_call(std::string_view declaration);

/// The events of a trace as they come, within a bound of bytes, with the host's own times. Thread-safe.
class EventLog {
 public:
  explicit EventLog(std::size_t max_bytes);

  /// A kernel's name is its symbol, and a call's may be a declaration. Returns the event's index, if it is kept.
  std::optional<std::size_t> add(TraceEvent event, std::string_view name, Place place) noexcept;
  /// The same in two steps, for an event that is added when its name may be gone. False if there is no room.
  bool prepare(TraceEvent& event, std::string_view name, Place place) noexcept;
  void add(TraceEvent event) noexcept;

  /// Gives an event its duration.
  void end(std::size_t index, std::chrono::nanoseconds now) noexcept;
  void lose(std::uint64_t count) noexcept;
  void note(std::string note);
  /// Corrects the times on these tracks for a clock whose rate differs from the host's.
  void stretch(const std::vector<std::uint32_t>& tracks, std::chrono::nanoseconds origin, double factor);

  /// Sorted, linked, and with times from `start`. Whatever comes later is ignored.
  Trace take(std::chrono::nanoseconds start, std::chrono::nanoseconds end, std::uint64_t first_free_id);

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Names = std::unordered_map<std::string, Name, Hash, std::equal_to<>>;

  // These need the lock.
  bool charge(std::size_t bytes) noexcept;
  bool describe(TraceEvent& event, std::string_view name, Place place);

  std::mutex mutex_;
  std::size_t room_;
  bool is_taken_ = false;
  Trace trace_;
  /// By the text as it was given: of calls, of kernels, and of the rest.
  std::array<Names, 3> names_;
  std::map<std::string, std::map<std::uint64_t, std::uint32_t>, std::less<>> tracks_;
};

}  // namespace gantry::profiler

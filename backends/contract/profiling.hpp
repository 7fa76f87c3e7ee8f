#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gantry/dim3.hpp>

#include "backends/contract/module.hpp"
#include "backends/contract/status.hpp"

// What a vendor's own tools see. These are plain records, which `profiler/` analyses.
namespace gantry::backend {

/// The clock of every record.
inline std::chrono::nanoseconds host_time() noexcept { return std::chrono::steady_clock::now().time_since_epoch(); }

struct Activity {
  enum class Kind { call, overhead, range, mark, kernel, copy, fill };

  Kind kind;
  /// A kernel's symbol. Empty for a copy or a fill.
  std::string_view name;
  std::chrono::nanoseconds start;
  /// Work without one has no start either: it had not ended, or there was no room on the device for its times.
  std::optional<std::chrono::nanoseconds> end;
  /// The same for a call and the work that it launched; 0 if there is none.
  std::uint32_t correlation = 0;
  /// The system's id of the thread, or the vendor's of the stream.
  std::uint32_t track = 0;
  int device = 0;
  Dim3 grid{};
  Dim3 block{};
  std::uint32_t shared_bytes = 0;
  std::uint32_t registers = 0;
  std::size_t bytes = 0;
  bool from_host = false;
  bool to_host = false;
};

/// Called on any thread, in no particular order.
class ActivitySink : public Object {
 public:
  virtual void take(const Activity& activity) noexcept = 0;
  virtual void lose(std::uint64_t count) noexcept = 0;
};

/// Of all the backend's devices, and all code that uses them. It ends as it is destroyed, and has then delivered all.
class Tracing : public Object {
 public:
  /// Delivers what has ended, which must be done before a context goes.
  virtual void flush() noexcept = 0;
};

struct CounterRecords {
  struct Metric {
    std::string description;
    /// In the vendor's words, such as "byte/second".
    std::string unit;
  };

  struct Launch {
    std::string symbol;
    /// NaN where there is none.
    std::vector<double> values;
    std::optional<Dim3> grid{};
    std::optional<Dim3> block{};
    std::optional<std::uint32_t> registers{};
    std::optional<std::uint64_t> stream{};
  };

  std::vector<Metric> metrics;
  std::uint32_t passes = 0;
  std::vector<Launch> launches;
  std::uint64_t skipped = 0;
  std::uint64_t skipped_graphs = 0;
};

struct SampleRecords {
  struct Place {
    /// Its key among the modules, which may lack it.
    std::uint64_t module;
    std::string function;
    /// From the start of the function.
    std::uint64_t offset;

    friend auto operator<=>(const Place&, const Place&) = default;
  };

  std::vector<std::string> reasons;
  /// The samples for each of those.
  std::map<Place, std::vector<std::uint64_t>> counts;
  /// Cubins.
  std::map<std::uint64_t, std::string> modules;
  std::uint64_t total = 0;
  std::uint64_t dropped = 0;
  /// Whether the hardware's buffer was full, which loses samples uncounted.
  bool overflowed = false;
  /// The path of nvdisasm; empty if there is none.
  std::string disassembler;
};

/// Of one context. It ends as it is destroyed, which is before the context is.
template <class Records>
class Collection : public Object {
 public:
  /// At most once. The core has waited for the device.
  virtual Status finish(Records& records) noexcept = 0;
};

/// Optional. The core has one collection or tracing at a time. Without this, it traces with events.
class Profiling : public Object {
 public:
  /// Why the device lacks `Feature::hardware_metrics` or `Feature::pc_sampling`; empty if it has it.
  virtual std::string obstacle(Feature feature) noexcept = 0;

  /// Fails with `ErrorCode::not_found` if the vendor's library for it is not installed.
  virtual Status trace(ActivitySink& sink, std::unique_ptr<Tracing>& tracing) noexcept = 0;
  virtual Status count(std::span<const std::string> metrics, std::size_t most_launches,
                       std::unique_ptr<Collection<CounterRecords>>& collection) noexcept = 0;
  virtual Status sample(unsigned period_log2, std::unique_ptr<Collection<SampleRecords>>& collection) noexcept = 0;
  /// Starts or stops an external profiler.
  virtual Status set_collecting(bool collecting) noexcept = 0;
};

/// Optional: NVTX, which needs no driver.
struct Annotations {
  /// NVTX calls the library that this variable names when a program first uses it.
  static constexpr const char* variable = "NVTX_INJECTION64_PATH";

  /// What that must be for a `Tracing` to see other code's ranges; empty if there is no such library.
  std::string (*listener)() noexcept;
  /// False if it did not, and then there is nothing to pop.
  bool (*push)(const char* name) noexcept;
  void (*pop)() noexcept;
  void (*mark)(const char* name) noexcept;
};

}  // namespace gantry::backend

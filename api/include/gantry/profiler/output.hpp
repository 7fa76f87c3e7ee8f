#pragma once

#include <cstddef>
#include <iosfwd>
#include <optional>
#include <variant>

#include <gantry/profiler/metrics.hpp>
#include <gantry/profiler/samples.hpp>
#include <gantry/profiler/trace.hpp>

// Reports for people and for programs. Each refuses a result whose indices are out of range.
namespace gantry::profiler {

/// Where options leave it out, `std::cout`, `std::cerr` and `std::clog` have what their terminal and `NO_COLOR` say,
/// and any other stream has these defaults.
struct Terminal {
  bool color = false;
  /// Names are cropped to fit in this many columns; never if it is 0.
  std::size_t width = 0;
};

enum class TraceView {
  summary,
  chronological,
  raw,  ///< The same, with the profiler's own activity.
};

struct TraceReportOptions {
  TraceView view = TraceView::summary;
  std::optional<Terminal> terminal{};
};

enum class MetricsView { kernels, launches };

struct MetricsReportOptions {
  MetricsView view = MetricsView::kernels;
  std::optional<Terminal> terminal{};
};

enum class SampleView {
  tree,
  flat,
  sass,
  ptx,      ///< Indented and demangled, without empty lines.
  raw_ptx,  ///< As the cubin embeds it.
};

struct SampleReportOptions {
  SampleView view = SampleView::tree;
  /// As in `SampleSummaryOptions`. A listing of code has every line of each function that is above it.
  double noise_floor = 2;
  /// Whether such a listing names the source locations.
  bool locations = true;
  std::optional<Terminal> terminal{};
};

GANTRY_API void print(std::ostream& out, const Trace& trace, const TraceReportOptions& options = {});
GANTRY_API void print(std::ostream& out, const Metrics& metrics, const MetricsReportOptions& options = {});
GANTRY_API void print(std::ostream& out, const Samples& samples, const SampleReportOptions& options = {});

GANTRY_API void write_json(std::ostream& out, const Trace& trace);
GANTRY_API void write_json(std::ostream& out, const Metrics& metrics);
GANTRY_API void write_json(std::ostream& out, const Samples& samples);

using Profile = std::variant<Trace, Metrics, Samples>;

/// What `write_json` wrote. Throws `ErrorCode::invalid_argument` for anything else.
GANTRY_API Profile read_json(std::istream& in);

struct PerfettoOptions {
  /// Whether to leave the profiler's own activity in.
  bool raw = false;
};

/// The JSON that Perfetto opens, with a track for each thread and stream, and an arrow from each call to its work.
GANTRY_API void write_perfetto(std::ostream& out, const Trace& trace, const PerfettoOptions& options = {});

}  // namespace gantry::profiler

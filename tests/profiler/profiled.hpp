#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <gantry/gantry.hpp>
#include <gantry/profiler.hpp>

#include "tests/support/files.hpp"

namespace test {

namespace profiler = gantry::profiler;

/// Those of kernels.cu.
struct ProfiledKernels {
  explicit ProfiledKernels(gantry::Device device) : module(device.load_module(data("profiler/kernels.gantry"))) {}

  auto churn() const { return module.kernel<void(std::uint32_t*, unsigned)>("churn"); }
  auto advance() const { return module.kernel<void(std::uint32_t*)>("advance"); }

  gantry::Module module;
};

/// The number of the line of kernels.cu that ends with this comment.
inline std::uint32_t line_of(const std::string& comment) {
  const std::string source = read_file(data("profiler/kernels.cu"));
  const std::string_view before = std::string_view(source).substr(0, source.find("// " + comment + '\n'));
  return static_cast<std::uint32_t>(std::ranges::count(before, '\n')) + 1;
}

/// Fails the test, by throwing, if there is none.
template <class T>
T value_of(const std::optional<T>& optional) {
  if (!optional) throw std::bad_optional_access();
  return *optional;
}

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

template <class Result, class... Options>
std::string report_of(const Result& result, const Options&... options) {
  std::ostringstream out;
  profiler::print(out, result, options...);
  return out.str();
}

template <class Result>
std::string json_of(const Result& result) {
  std::ostringstream out;
  profiler::write_json(out, result);
  return out.str();
}

template <class Result>
Result from_json(const std::string& text) {
  std::istringstream in(text);
  return std::get<Result>(profiler::read_json(in));
}

/// Of that kind, whose names start so, and that are not the profiler's own.
inline std::vector<profiler::TraceEvent> events_of(const profiler::Trace& trace, profiler::EventKind kind,
                                                   std::string_view name = {}) {
  std::vector<profiler::TraceEvent> found;
  for (const profiler::TraceEvent& event : trace.events) {
    if (event.kind == kind && !event.is_overhead && event.name.view().starts_with(name)) found.push_back(event);
  }
  return found;
}

inline std::chrono::nanoseconds end_of(const profiler::TraceEvent& event) {
  return event.start + value_of(event.duration);
}

}  // namespace test

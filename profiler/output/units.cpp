#include "profiler/output/units.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "base/text.hpp"

namespace gantry::profiler {
namespace {

/// To three digits, in the largest of the units that keeps it at 1 or more.
std::string scaled(double value, double step, std::span<const std::string_view> units) {
  std::size_t unit = 0;
  for (; std::abs(value) >= step - 0.5 && unit + 1 < units.size(); ++unit) value /= step;
  const double size = std::abs(value);
  const int decimals = size >= 99.95 || (unit == 0 && value == std::round(value)) ? 0
                       : size >= 9.995                                            ? 1
                       : size >= 0.1                                              ? 2
                                                                                  : 4;
  return text::join(format_fixed(value, decimals), units[unit].empty() ? "" : " ", units[unit]);
}

}  // namespace

std::string format_fixed(double value, int decimals) {
  std::array<char, 400> digits{};
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::fixed, decimals).ptr};
}

std::string format_count(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string format_count(std::uint64_t count, std::string_view one, std::string_view several) {
  return text::join(format_count(count), ' ', count == 1 ? one : several);
}

std::string format_time(std::optional<std::chrono::nanoseconds> time) {
  return time ? format_value(static_cast<double>(time->count()), "ns") : "-";
}

std::string format_share(double share) { return format_value(100 * share, "%"); }

std::string format_value(std::optional<double> value, std::string_view unit) {
  constexpr auto times = std::to_array<std::string_view>({"ns", "us", "ms", "s"});
  constexpr auto sizes = std::to_array<std::string_view>({"B", "KiB", "MiB", "GiB", "TiB"});
  constexpr auto rates = std::to_array<std::string_view>({"B/s", "kB/s", "MB/s", "GB/s", "TB/s"});
  constexpr auto counts = std::to_array<std::string_view>({"", "k", "M", "G", "T"});
  if (!value) return "-";
  if (unit == "%") return format_fixed(*value, 1) + '%';
  if (unit == "byte") return scaled(*value, 1024, sizes);
  if (unit == "byte/s") return scaled(*value, 1000, rates);
  return scaled(*value, 1000, unit == "ns" ? std::span<const std::string_view>(times) : counts);
}

}  // namespace gantry::profiler

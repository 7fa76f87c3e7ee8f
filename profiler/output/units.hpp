#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers for people, the same in every locale. What is unknown is "-".
namespace gantry::profiler {

/// "1,234"
std::string format_count(std::uint64_t count);
/// "1 call", "2 calls"
std::string format_count(std::uint64_t count, std::string_view one, std::string_view several);
/// "12.3 us"
std::string format_time(std::optional<std::chrono::nanoseconds> time);
/// "12.3%" of 0.123.
std::string format_share(double share);
/// With a prefix that suits the unit, which is as in `Metric`.
std::string format_value(std::optional<double> value, std::string_view unit);
std::string format_fixed(double value, int decimals);

}  // namespace gantry::profiler

#include <gantry/properties.hpp>

#include <algorithm>

#include "base/text.hpp"

namespace gantry {
namespace {

constexpr auto feature_names = std::to_array<std::string_view>(
    {"cooperative_launch", "double_precision", "event_timing", "kernel_loops", "kernel_reflection", "native_streams"});
constexpr auto format_names =
    std::to_array<std::string_view>({"automatic", "cuda", "ptx", "cubin", "fatbin", "glsl", "spirv", "bundle"});
constexpr auto kind_names = std::to_array<std::string_view>({"discrete", "integrated", "software", "other"});

template <class Enum>
std::string_view name_in(std::span<const std::string_view> names, Enum value) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names[index] : "unknown";
}

template <class Enum, std::size_t count>
constexpr std::array<Enum, count> enumerators = [] {
  std::array<Enum, count> values{};
  std::ranges::generate(values, [next = 0]() mutable { return static_cast<Enum>(next++); });
  return values;
}();

}  // namespace

std::string_view name(Feature feature) noexcept { return name_in(feature_names, feature); }
std::string_view name(ModuleFormat format) noexcept { return name_in(format_names, format); }
std::string_view name(DeviceKind kind) noexcept { return name_in(kind_names, kind); }

std::span<const Feature> all_features() noexcept { return enumerators<Feature, feature_names.size()>; }

std::span<const ModuleFormat> all_module_formats() noexcept {
  return std::span(enumerators<ModuleFormat, format_names.size()>).subspan(1);
}

std::string to_string(const Uuid& uuid) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  for (std::size_t i = 0; i < uuid.bytes.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) result += '-';
    result += digits[uuid.bytes[i] / 16];
    result += digits[uuid.bytes[i] % 16];
  }
  return result;
}

void detail::throw_bad_extent(const std::string& value, std::uint64_t most) {
  throw Error({ErrorCode::invalid_argument, text::join("an extent must be from 0 to ", most, ", but is ", value)});
}

}  // namespace gantry

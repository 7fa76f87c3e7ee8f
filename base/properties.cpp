#include <gantry/properties.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <gantry/lints.hpp>

#include "base/text.hpp"

namespace gantry {
namespace {

constexpr auto feature_names = std::to_array<std::string_view>({"address_mode_per_axis",
                                                                "capture_into_graph",
                                                                "cluster_launch",
                                                                "concurrent_unified_access",
                                                                "context_control",
                                                                "cooperative_launch",
                                                                "dependent_launch",
                                                                "double_precision",
                                                                "driver_pools",
                                                                "dynamic_parallelism",
                                                                "event_sharing",
                                                                "event_timing",
                                                                "external_memory",
                                                                "external_semaphores",
                                                                "hardware_metrics",
                                                                "host_registration",
                                                                "jit_options",
                                                                "kernel_loops",
                                                                "kernel_reflection",
                                                                "linking",
                                                                "managed_memory",
                                                                "memory_sharing",
                                                                "mipmaps",
                                                                "native_attributes",
                                                                "native_objects",
                                                                "occupancy",
                                                                "pc_sampling",
                                                                "peer_access",
                                                                "semaphores",
                                                                "separate_contexts",
                                                                "textures",
                                                                "virtual_memory"});
constexpr auto format_names =
    std::to_array<std::string_view>({"automatic", "cuda", "ptx", "cubin", "fatbin", "hip", "code_object",
                                     "offload_bundle", "glsl", "spirv", "bundle", "object", "library", "bitcode"});
constexpr auto kind_names = std::to_array<std::string_view>({"discrete", "integrated", "software", "other"});
constexpr auto lint_names = std::to_array<std::string_view>(
    {"double_precision", "local_memory", "register_spills", "unknown_stack", "verbose_output", "assembly_dump"});
constexpr auto level_names = std::to_array<std::string_view>({"allow", "warn", "deny", "forbid"});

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
std::string_view name(Lint lint) noexcept { return name_in(lint_names, lint); }
std::string_view name(LintLevel level) noexcept { return name_in(level_names, level); }

std::span<const Lint> all_lints() noexcept { return enumerators<Lint, lint_names.size()>; }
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

std::string to_string(const Finding& finding) {
  const bool is_note = finding.lint == Lint::verbose_output || finding.lint == Lint::assembly_dump;
  const std::string_view severity = finding.level >= LintLevel::deny ? "error" : is_note ? "note" : "warning";
  const std::string place = finding.line != 0 ? text::join(finding.file, ':', finding.line) : finding.file;
  return text::join(place, place.empty() ? "" : ": ", severity, ": ", finding.message, " [", name(finding.lint), ", ",
                    finding.architecture, ']', finding.text.empty() ? "" : "\n", finding.text);
}

std::string to_string(std::span<const Finding> findings) {
  using Key = std::pair<Lint, std::string_view>;
  // Two findings of one name and architecture are of overloads, which cannot be matched across architectures.
  std::set<std::pair<Key, std::string_view>> seen;
  std::set<Key> overloaded;
  for (const Finding& finding : findings) {
    const Key key{finding.lint, finding.kernel};
    if (!seen.emplace(key, finding.architecture).second) overloaded.insert(key);
  }
  std::vector<Finding> merged;
  std::map<Key, std::size_t> places;
  for (const Finding& finding : findings) {
    const auto [place, is_first] = places.try_emplace({finding.lint, finding.kernel}, merged.size());
    if (is_first || !finding.text.empty() || overloaded.contains(place->first)) {
      merged.push_back(finding);
      continue;
    }
    // The one that says most speaks for all, and its architecture is named first.
    Finding& kept = merged[place->second];
    Finding other = finding;
    if (std::pair(other.line != 0, other.amount) > std::pair(kept.line != 0, kept.amount)) std::swap(kept, other);
    kept.architecture += ", " + other.architecture;
  }
  std::vector<std::string> lines(merged.size());
  std::ranges::transform(merged, lines.begin(), [](const Finding& finding) { return to_string(finding); });
  return text::list(lines, "\n");
}

void detail::throw_bad_extent(const std::string& value, std::uint64_t most) {
  throw Error({ErrorCode::invalid_argument, text::join("an extent must be from 0 to ", most, ", but is ", value)});
}

}  // namespace gantry

#pragma once

#include <optional>
#include <string_view>

#include <gantry/properties.hpp>

#include "base/text.hpp"

namespace gantry::cuda {

/// "sm_90" names machine code, and "compute_90" PTX.
struct Architecture {
  bool machine_code;
  int number;
  /// "a" has the instructions of that one GPU, and "f" those of its family.
  std::string_view suffix;
};

inline std::optional<Architecture> parse_architecture(std::string_view name) noexcept {
  const bool machine_code = name.starts_with("sm_");
  if (!machine_code && !name.starts_with("compute_")) return std::nullopt;
  name.remove_prefix(name.find('_') + 1);
  const std::optional<int> number = text::take_number(name);
  if (!number || (!name.empty() && name != "a" && name != "f")) return std::nullopt;
  return Architecture{machine_code, *number, name};
}

/// Machine code runs on later GPUs of its major version, and PTX on all later GPUs. Machine code comes first, since it
/// needs no assembling; then the newest, and then the most specific.
inline int rate(std::string_view name, ComputeCapability device) noexcept {
  const std::optional<Architecture> code = parse_architecture(name);
  if (!code) return 0;
  const ComputeCapability built{code->number / 10, code->number % 10};
  if (built > device || (code->suffix == "a" && built != device)) return 0;
  if ((code->machine_code || code->suffix == "f") && built.major != device.major) return 0;
  const int specific = code->suffix == "a" ? 3 : code->suffix == "f" ? 2 : 1;
  return (code->machine_code ? 100000 : 0) + 4 * code->number + specific;
}

}  // namespace gantry::cuda

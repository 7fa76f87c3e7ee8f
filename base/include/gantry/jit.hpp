#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace gantry {

/// Where a kernel's loads from global memory are kept, unless they say.
enum class LoadCaching { automatic, all_levels, second_level };

/// For the driver's assembler, which makes machine code of PTX. Any but the defaults need `Feature::jit_options`.
struct JitOptions {
  /// From 0 to 4, which is the default.
  std::optional<int> optimization_level{};
  /// For each thread; 0 for no limit. A kernel's own bounds come first.
  std::uint32_t max_registers = 0;
  LoadCaching load_caching = LoadCaching::automatic;
  bool debug_info = false;
  /// Has the log tell each kernel's registers and memory.
  bool verbose = false;
  /// Any other of the driver's options, such as a `CUjit_option`, with its value.
  std::vector<std::pair<int, std::uintptr_t>> native{};

  friend bool operator==(const JitOptions&, const JitOptions&) = default;
};

}  // namespace gantry

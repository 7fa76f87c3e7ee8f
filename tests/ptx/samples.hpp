#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace test {

/// A module whose kernel `k(out, n)` has this body. `%rd0` is `out`, `%r0` is `n`, and `%r1` is `threadIdx.x`. The body
/// starts on line 10 if `before`, which precedes the kernel, has no line breaks.
std::string kernel_with(std::string_view body, std::string_view before = {});

/// A kind of long kernel that strains some part of the compiler.
struct Strain {
  std::string_view name;
  /// Of about this many instructions.
  std::string (*kernel)(std::size_t instructions);
};

std::span<const Strain> strains();

}  // namespace test

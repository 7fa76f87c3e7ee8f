#pragma once

#include <cstdint>

#include "tests/differential/outcome.hpp"
#include "tests/differential/runner.hpp"

namespace differential {

/// Runs the seed's kernel on both, and compares every byte of the buffer. With `reduce`, a failure's report is about
/// what is left of the kernel once every statement that it does not need is gone, and has that PTX.
Outcome compare_kernel(std::uint64_t seed, const Runner& tested, const Runner& against, bool reduce);

}  // namespace differential

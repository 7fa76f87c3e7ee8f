#pragma once

#include <cstdint>
#include <vector>

#include "tests/differential/program.hpp"

namespace differential {

/// A correct program gives one result under both. They also differ in what undefined memory and registers hold.
enum class Schedule { forward, backward };

/// The last write to eight bytes of the buffer.
struct Origin {
  /// Counts writes from 1. A write that depends on another is later.
  std::uint32_t time = 0;
  std::uint32_t block = 0;
  std::uint32_t thread = 0;
  /// Indices of the line that wrote, and of the one that made the value.
  std::uint32_t store = 0;
  std::uint32_t maker = 0;
};

struct Interpretation {
  Bytes buffer;
  std::vector<Origin> origins;
};

/// Runs one thread at a time, up to its next barrier or warp instruction. Throws if the program does something
/// undefined, or would hang.
Interpretation interpret(const Program& program, Schedule schedule = Schedule::forward);

}  // namespace differential

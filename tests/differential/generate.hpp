#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tests/differential/program.hpp"

namespace differential {

/// A compiler takes other routes for a kernel that lacks some of these, so each kernel has a random choice of them.
struct Features {
  bool control = false;
  /// break, continue, goto and early returns from functions.
  bool jumps = false;
  bool exits = false;
  bool calls = false;
  bool floats = false;
  bool memory = false;
  bool pointers = false;
  bool atomics = false;
  bool barriers = false;
  /// Warps meet at different barrier instructions.
  bool skew = false;
  bool warps = false;
  /// Warp instructions among some of a warp's lanes.
  bool groups = false;

  std::string names() const;
};

struct RandomKernel {
  Features features;
  Program program;
  /// The numbers of the statements that it has, each before those inside it.
  std::vector<unsigned> statements;
};

/// A kernel that ends, has reducible control flow, and gives one result under any schedule and on any device.
/// That stays true whichever statements are omitted, and the others stay the same.
RandomKernel generate(std::uint64_t seed, const std::set<unsigned>& omitted = {});

}  // namespace differential

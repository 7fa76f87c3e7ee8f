// Every form of the table by itself, on special and random operands.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tests/differential/outcome.hpp"
#include "tests/differential/runner.hpp"

namespace differential {

using Forms = std::span<const Form* const>;

struct Measurement {
  const Form* form = nullptr;
  Outcome outcome{};
  /// The greatest differences, over the cases with no denormal and no NaN.
  Bits ulps = 0;
  double absolute = 0;
  /// Cases with a denormal operand or result, and those of them that are right only given a flush to zero.
  unsigned denormal_cases = 0;
  unsigned flushed = 0;
  /// Cases where both sides give a NaN, and those of them with other bits.
  unsigned nan_cases = 0;
  unsigned other_nans = 0;
};

/// One kernel that runs all of `forms`. A form's operands depend only on its name and the seed.
Program sweep_program(Forms forms, std::uint64_t seed);

std::vector<Measurement> sweep(Forms forms, std::uint64_t seed, const Runner& tested, const Runner& against);

/// A line for each form that has a float operand or result.
std::string float_table(std::span<const Measurement> measurements);

}  // namespace differential

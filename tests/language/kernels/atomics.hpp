#pragma once

#include "portable.hpp"

/// A place for each atomic function whose final value does not depend on the order of the threads.
template <class Signed, class Unsigned>
struct Totals {
  Unsigned sum, all, any, parity, least, most, swapped_sum;
  Signed least_signed, most_signed;

  bool operator==(const Totals&) const = default;
};

struct Cells {
  Totals<long long, Long> wide;
  Totals<int, Word> narrow;
  int difference;
  Word up, down;
  float real;
  unsigned short low_half, high_half;

  bool operator==(const Cells&) const = default;
};

constexpr Word wrap_after = 36;

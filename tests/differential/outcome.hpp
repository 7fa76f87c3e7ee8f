#pragma once

#include <string>

namespace differential {

/// Of one random kernel, or of one form.
struct Outcome {
  enum class Verdict { agreed, mismatched, refused };

  Verdict verdict = Verdict::agreed;
  /// Whole lines, for any verdict but the first.
  std::string report{};
};

}  // namespace differential

#pragma once

#include <exception>
#include <string>

#include <gantry/error.hpp>

namespace differential {

/// Of one random kernel, or of one form.
struct Outcome {
  /// After a fault, the device runs nothing more.
  enum class Verdict { agreed, mismatched, refused, faulted };

  Verdict verdict = Verdict::agreed;
  /// Whole lines, for any verdict but the first.
  std::string report{};
};

inline Outcome failure(const std::string& title, const std::exception& error) {
  const auto* const ours = dynamic_cast<const gantry::Error*>(&error);
  const std::string details = title + "\n  " + error.what() + '\n';
  if (ours == nullptr || ours->code() != gantry::ErrorCode::device_fault)
    return {Outcome::Verdict::refused, "refused: " + details};
  return {Outcome::Verdict::faulted,
          "fault: " + details + "  any kernel in flight may be the cause; use --threads 1\n"};
}

}  // namespace differential

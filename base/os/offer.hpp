#pragma once

#include <cstdint>

#include "base/os/file.hpp"

namespace gantry::os {

/// Lets other processes of the same user take copies of a descriptor by a name of plain bytes, for as long as this
/// lives. A thread, which the first offer starts, hands them out over a local socket that has no file.
class Offer {
 public:
  struct Name {
    std::uint64_t socket;
    std::uint64_t secret;
  };

  /// Throws a `std::system_error`.
  explicit Offer(Descriptor descriptor);
  Offer(const Offer&) = delete;
  Offer& operator=(const Offer&) = delete;
  ~Offer();

  const Name& name() const noexcept { return name_; }

  /// None if the offer or its process has ended, or cannot be reached.
  static Descriptor take(const Name& name);

 private:
  Descriptor descriptor_;
  Name name_;
};

}  // namespace gantry::os

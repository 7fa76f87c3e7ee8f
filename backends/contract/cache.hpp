#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "backends/contract/module.hpp"
#include "base/hash.hpp"

namespace gantry::backend {

/// Bytes that outlast the process. It is thread-safe, usable until the process ends, and never fails: whatever goes
/// wrong is a miss. A key must cover all that the bytes depend on, the code that made them included.
class Cache : public Object {
 public:
  /// Exactly what was put, or nothing.
  virtual std::optional<std::string> get(const Digest& key) noexcept = 0;
  virtual void put(const Digest& key, std::string_view bytes) noexcept = 0;
};

}  // namespace gantry::backend

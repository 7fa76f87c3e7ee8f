#pragma once

#include <span>
#include <string>

#include "backends/contract/cache.hpp"
#include "backends/contract/module.hpp"
#include "backends/contract/status.hpp"

namespace gantry::backend {

/// Optional: `Feature::linking`.
class Linker : public Object {
 public:
  virtual bool takes(ModuleFormat format) const noexcept = 0;
  /// Of at least one input. Sets the format and the bytes of `linked`, by its other members.
  virtual Status link(std::span<const Code> inputs, Cache& cache, Code& linked, std::string& log) noexcept = 0;
};

}  // namespace gantry::backend

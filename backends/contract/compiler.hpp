#pragma once

#include <span>
#include <string>
#include <string_view>

#include "backends/contract/module.hpp"

namespace gantry::backend {

struct CompileRequest {
  const Code& source;
  /// A `DeviceProperties::architecture`.
  std::string_view architecture;
  /// "NAME" or "NAME=VALUE".
  std::span<const std::string> defines;
  std::span<const std::string> include_paths;
};

/// Needs no device and no driver.
class Compiler : public Object {
 public:
  virtual std::string version() const noexcept = 0;
  virtual bool compiles(ModuleFormat format) const noexcept = 0;
  /// Gives code that the backend's devices load, and the warnings.
  virtual Status compile(const CompileRequest& request, Code& binary, std::string& log) noexcept = 0;
};

}  // namespace gantry::backend

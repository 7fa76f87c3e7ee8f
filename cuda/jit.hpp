#pragma once

#include <cuda.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "backends/contract/module.hpp"

namespace gantry::cuda {

/// A code's options as the driver takes them, with room for its logs. The driver keeps pointers into this for as long
/// as what they were given to.
class JitArguments {
 public:
  enum class Logs { kept, elsewhere };

  JitArguments(const backend::Code& code, Logs logs);
  JitArguments(const JitArguments&) = delete;
  JitArguments& operator=(const JitArguments&) = delete;
  ~JitArguments() = default;

  unsigned count() const noexcept { return static_cast<unsigned>(names_.size()); }
  CUjit_option* names() noexcept { return names_.data(); }
  void** values() noexcept { return values_.data(); }

  std::string_view information() const noexcept { return written(information_); }
  /// With the error log, and the place of the first error if the code is PTX.
  ErrorDetails failure(CUresult result, std::string_view doing, const backend::Code& code) const;

 private:
  static std::string_view written(std::string_view log) noexcept { return log.substr(0, log.find('\0')); }

  void add(CUjit_option name, std::uintptr_t value);

  std::string information_;
  std::string errors_;
  std::vector<CUjit_option> names_;
  std::vector<void*> values_;
};

}  // namespace gantry::cuda

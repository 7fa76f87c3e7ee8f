#pragma once

#include <nvrtc.h>

#include <span>
#include <string>
#include <vector>

#include "backends/contract/compiler.hpp"
#include "cuda/toolkit.hpp"

// clang-format off
#define GANTRY_NVRTC(X)                                  \
  X(version, nvrtcVersion)                               \
  X(error_name, nvrtcGetErrorString)                     \
  X(architecture_count, nvrtcGetNumSupportedArchs)       \
  X(architectures, nvrtcGetSupportedArchs)               \
  X(create, nvrtcCreateProgram)                          \
  X(destroy, nvrtcDestroyProgram)                        \
  X(add_name, nvrtcAddNameExpression)                    \
  X(compile, nvrtcCompileProgram)                        \
  X(lowered_name, nvrtcGetLoweredName)                   \
  X(log_size, nvrtcGetProgramLogSize)                    \
  X(log, nvrtcGetProgramLog)                             \
  X(cubin_size, nvrtcGetCUBINSize)                       \
  X(cubin, nvrtcGetCUBIN)                                \
  X(ptx_size, nvrtcGetPTXSize)                           \
  X(ptx, nvrtcGetPTX)
// clang-format on

namespace gantry::cuda {

class Nvrtc {
 public:
  explicit Nvrtc(const Toolkit& toolkit);

  /// "NVRTC 13.0"
  const std::string& version() const noexcept { return api_.name; }
  /// Ascending: 75, 80, ...
  std::span<const int> architectures() const noexcept { return architectures_; }

  /// To a cubin for "sm_90", and to PTX for "compute_90".
  backend::Compiled compile(const backend::CompileRequest& request, const std::string& architecture) const;

 private:
  struct Functions {
    using Handle = nvrtcProgram;
    using Result = nvrtcResult;

    std::string name;
#define GANTRY_DECLARE(member, symbol) decltype(&(symbol)) member = nullptr;  // NOLINT(bugprone-macro-parentheses)
    GANTRY_NVRTC(GANTRY_DECLARE)
#undef GANTRY_DECLARE
  };

  backend::Compiled run(const backend::CompileRequest& request, const std::string& architecture,
                        std::span<const std::string_view> more_options) const;
  std::vector<std::string> options_for(const backend::CompileRequest& request, const std::string& architecture) const;

  const Toolkit& toolkit_;
  Functions api_;
  std::vector<int> architectures_;
  bool has_cache_ = false;
};

}  // namespace gantry::cuda

#pragma once

#include <hip/hiprtc.h>

#include <string>
#include <vector>

#include "backends/contract/cache.hpp"
#include "backends/contract/compiler.hpp"
#include "hip/amd/comgr.hpp"

// clang-format off
#define GANTRY_HIPRTC(X)                 \
  X(error_name, hiprtcGetErrorString)    \
  X(create, hiprtcCreateProgram)         \
  X(destroy, hiprtcDestroyProgram)       \
  X(add_name, hiprtcAddNameExpression)   \
  X(compile, hiprtcCompileProgram)       \
  X(lowered_name, hiprtcGetLoweredName)  \
  X(log_size, hiprtcGetProgramLogSize)   \
  X(log, hiprtcGetProgramLog)            \
  X(bitcode_size, hiprtcGetBitcodeSize)  \
  X(bitcode, hiprtcGetBitcode)           \
  X(code_size, hiprtcGetCodeSize)        \
  X(code, hiprtcGetCode)
// clang-format on

namespace gantry::hip {

/// Where hiprtc and its LLVM are.
struct Toolkit {
  /// Throws a `Failure` that says what to install.
  explicit Toolkit(backend::Cache& cache);

  /// For CUDA C++ or HIP C++.
  backend::Toolchain toolchain(ModuleFormat source) const;

  std::string hiprtc;
  std::string comgr;
  /// The plugin's folder.
  std::string home;
};

class Hiprtc {
 public:
  explicit Hiprtc(const Toolkit& toolkit);

  /// "hiprtc 6.3"
  const std::string& version() const noexcept { return api_.name; }
  const Comgr& comgr() const noexcept { return comgr_; }

  /// The architecture must be one that it knows, since another ends the process.
  backend::Compiled compile(const backend::CompileRequest& request) const;

 private:
  struct Functions {
    using Handle = hiprtcProgram;
    using Result = hiprtcResult;

    std::string name;
#define GANTRY_DECLARE(member, symbol) decltype(&(symbol)) member = nullptr;  // NOLINT(bugprone-macro-parentheses)
    GANTRY_HIPRTC(GANTRY_DECLARE)
#undef GANTRY_DECLARE
  };

  const Toolkit& toolkit_;
  Comgr comgr_;
  Functions api_;
};

}  // namespace gantry::hip

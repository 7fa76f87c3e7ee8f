#pragma once

#include <string>
#include <string_view>

#include "backends/contract/cache.hpp"
#include "backends/contract/compiler.hpp"
#include "base/os/shared_library.hpp"

// Choosing among the installed CUDA Toolkits.
namespace gantry::cuda {

constexpr int oldest_major = 12;

struct Toolkit {
  /// Throws a `Failure` that says what to install.
  explicit Toolkit(backend::Cache& cache);

  /// The path that a file of this name would have.
  std::string beside_nvrtc(std::string_view name) const;

  /// NVRTC, which may be of another toolkit.
  std::string library;
  /// Of its other libraries.
  std::string folder;
  /// Gantry's stand-ins for the standard library come before the toolkit's headers.
  backend::Toolchain toolchain;
};

/// The one that the process has loaded, or else the toolkit's. Throws a `Failure` if there is none.
os::SharedLibrary open_runtime(backend::Cache& cache);

/// That of `GANTRY_CUPTI`, else the one that the process has loaded, else a toolkit's. Throws a `Failure` if there is
/// none.
os::SharedLibrary open_cupti();

/// The path of nvdisasm; empty if there is none.
std::string find_disassembler();

}  // namespace gantry::cuda

#pragma once

#include <memory>

#include "backends/contract/compiler.hpp"

namespace gantry::cuda {

/// Finds NVRTC. Throws a `Failure` that says where it looked.
std::unique_ptr<backend::Compiler> start_compiler();

}  // namespace gantry::cuda

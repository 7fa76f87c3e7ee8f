#pragma once

#include <span>
#include <string>

#include "backends/contract/module.hpp"

namespace gantry::cuda {

bool links(ModuleFormat format) noexcept;

/// One run of the driver's linker, in the current context. Sets the format and the bytes of `output`, and returns the
/// log. Throws a `Failure`.
std::string run_linker(std::span<const backend::Code> inputs, backend::Code& output);

}  // namespace gantry::cuda

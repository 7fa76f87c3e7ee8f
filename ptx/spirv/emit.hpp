#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ptx/ir/ir.hpp"
#include "ptx/ptx.hpp"
#include "ptx/syntax/tree.hpp"

namespace gantry::ptx::spirv {

/// Takes a kernel that has been through all passes.
std::vector<std::uint32_t> emit(const ir::Kernel& kernel, std::string_view symbol, const Target& target,
                                const syntax::Module& module);

}  // namespace gantry::ptx::spirv

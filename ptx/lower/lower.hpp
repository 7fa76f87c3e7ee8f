#pragma once

#include "ptx/ir/ir.hpp"
#include "ptx/ptx.hpp"
#include "ptx/syntax/tree.hpp"

namespace gantry::ptx::lower {

/// Spells out PTX's semantics in the IR's simpler operations, with every call inlined.
ir::Kernel lower_kernel(const syntax::Module& module, const Signature& signature, const Target& target,
                        const Shape& shape);

}  // namespace gantry::ptx::lower

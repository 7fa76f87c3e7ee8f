#pragma once

#include "ptx/syntax/tree.hpp"

namespace gantry::ptx::syntax {

/// Fills in a module from its text.
void parse(Module& module);

}  // namespace gantry::ptx::syntax

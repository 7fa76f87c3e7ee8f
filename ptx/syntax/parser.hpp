#pragma once

#include "ptx/syntax/tree.hpp"

namespace gantry::ptx::syntax {

/// Fills in a module from its text.
void parse(Module& module);
/// The same without placing the variables, whose values may name those of another module.
void parse_text(Module& module);

}  // namespace gantry::ptx::syntax

#pragma once

#include "ptx/ir/builder.hpp"

namespace gantry::ptx::lower {

/// The position of the highest bit that is set, or -1, for an integer of either width.
ir::Term highest_bit(const ir::Term& value);

}  // namespace gantry::ptx::lower

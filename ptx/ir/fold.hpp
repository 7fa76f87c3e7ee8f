#pragma once

#include <optional>
#include <span>

#include "ptx/ir/ir.hpp"

namespace gantry::ptx::ir {

/// The constant, or the operand, that an integer operation comes to. Arithmetic on floats is left to the device.
std::optional<Value> fold(Op op, Type type, std::span<const Value> operands);

}  // namespace gantry::ptx::ir

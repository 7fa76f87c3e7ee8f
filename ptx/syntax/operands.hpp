#pragma once

#include <cstddef>
#include <cstdint>

#include "ptx/syntax/lexer.hpp"
#include "ptx/syntax/tree.hpp"

namespace gantry::ptx::syntax {

/// In a call, parentheses make a list; elsewhere they belong to an expression.
Operand parse_operand(Lexer& lexer, bool in_call, std::size_t depth = 0);

/// A constant expression, or one floating-point number.
Operand parse_number(Lexer& lexer);

/// What follows a name: nothing, or a signed constant expression.
std::uint64_t parse_offset(Lexer& lexer);

void check_nesting(const Lexer& lexer, std::size_t depth);

}  // namespace gantry::ptx::syntax

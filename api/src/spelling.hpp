#pragma once

#include <string>
#include <string_view>

namespace gantry::detail {

/// The same for the ways of writing one name that differ only in spacing, in the order of `const`, in the words for a
/// built-in type, or in the type of a number: "fill<unsigned, 8>" and "fill<unsigned int, 8ul>".
std::string plain_spelling(std::string_view name);

}  // namespace gantry::detail

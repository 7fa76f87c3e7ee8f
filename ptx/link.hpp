#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gantry::ptx {

struct Unit {
  std::string_view name;
  std::string_view text;
};

/// Joins modules into the text of one. Throws a `gantry::Error` with `compilation_failed` for damaged text, and for a
/// symbol that is used but not defined, or defined twice.
std::string link(std::span<const Unit> units);

}  // namespace gantry::ptx

#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

namespace gantry::text {

/// A C++ symbol as it is declared, with its parameters; any other as it is.
inline std::string demangled(std::string_view symbol) {
  std::string mangled(symbol);
  if (!mangled.starts_with("_Z")) return mangled;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return text ? text.get() : mangled;
}

}  // namespace gantry::text

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace gantry::profiler {

/// By the symbol that a section starts with, each instruction of it by its offset.
using Disassembly = std::map<std::string, std::map<std::uint64_t, std::string>, std::less<>>;

/// Of the sections of the symbols with these indices. Throws if nvdisasm fails.
Disassembly disassemble(const std::string& nvdisasm, std::string_view cubin, const std::set<std::size_t>& symbols);

}  // namespace gantry::profiler

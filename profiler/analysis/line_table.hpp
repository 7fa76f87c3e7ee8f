#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/elf.hpp"

namespace gantry::profiler {

/// Each kernel of a cubin has a section of its own, and they all start at 0.
struct CodeAddress {
  std::uint32_t section = 0;
  std::uint64_t offset = 0;

  friend auto operator<=>(const CodeAddress&, const CodeAddress&) = default;
};

/// DWARF's table from addresses to lines, up to version 4, with NVIDIA's additions for inlined calls. General readers
/// of DWARF merge the sections' addresses, and so mix up the kernels.
class LineTable {
 public:
  struct Row {
    CodeAddress address;
    std::size_t file;
    std::uint32_t line;
    /// If this is in an inlined function: the row of the call, which is an earlier one, and the function's symbol.
    std::optional<std::size_t> caller;
    std::string_view function;
  };

  /// Gives the address that the word at this offset of the section stands for, given the word.
  using Relocate = std::function<CodeAddress(std::uint64_t at, std::uint64_t word)>;

  LineTable() = default;
  LineTable(const Elf& elf, std::string_view section, const Relocate& relocate);

  /// The index of the innermost row for the address, among those that start at `first` or later.
  std::optional<std::size_t> find(CodeAddress address, std::uint64_t first) const;

  std::vector<Row> rows;
  /// Each unit has one without a name, its number 0.
  std::vector<std::string> files;

 private:
  class Unit;

  /// Nothing where a sequence ends.
  std::map<CodeAddress, std::optional<std::size_t>> starts_;
};

}  // namespace gantry::profiler

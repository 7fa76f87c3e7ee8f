#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/elf.hpp"
#include "profiler/analysis/line_table.hpp"

namespace gantry::profiler {

/// On every GPU that can be sampled.
constexpr std::uint64_t instruction_bytes = 16;

/// What a cubin says of its code. It refers to the bytes, and throws `ErrorCode::invalid_module` if they are damaged.
class Cubin {
 public:
  struct Function {
    std::string_view symbol;
    /// In the table of symbols.
    std::size_t index;
    CodeAddress start;
    /// Its own code stops where the copies of the functions that it calls begin.
    std::uint64_t end;
  };

  explicit Cubin(std::string_view bytes);

  /// That which holds the instruction this far from the start of the named one. Null if there is none.
  const Function* function_at(std::string_view symbol, std::uint64_t offset, CodeAddress& address) const;
  /// That with which its section starts.
  const Function& owner_of(const Function& function) const;

  const LineTable& source_lines() const noexcept { return source_lines_; }
  /// Its files are sections.
  const LineTable& ptx_lines() const noexcept { return ptx_lines_; }
  std::string ptx(std::size_t file) const;
  /// Why one of those tables has been left empty, if it has.
  const std::string& fault_of_lines() const noexcept { return fault_of_lines_; }

 private:
  LineTable read_lines(std::string_view section) const;

  Elf elf_;
  std::vector<Elf64_Sym> symbols_;
  /// By their starts.
  std::vector<Function> functions_;
  LineTable source_lines_;
  LineTable ptx_lines_;
  std::vector<std::string_view> ptx_texts_;
  std::string fault_of_lines_;
};

}  // namespace gantry::profiler

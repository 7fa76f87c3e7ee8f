#include "profiler/analysis/cubin.hpp"

#include <algorithm>
#include <map>

namespace gantry::profiler {

Cubin::Cubin(std::string_view bytes) : elf_(bytes, "a module") {
  const std::vector<Elf64_Shdr> tables = elf_.sections(SHT_SYMTAB);
  if (tables.empty()) elf_.refuse("has no symbols");
  const std::string_view table = elf_.contents(tables.front());
  const std::string_view names = elf_.contents(elf_.section(tables.front().sh_link));
  for (std::size_t i = 0; i < table.size() / sizeof(Elf64_Sym); ++i) {
    const Elf64_Sym& symbol = symbols_.emplace_back(elf_.read<Elf64_Sym>(table, i * sizeof(Elf64_Sym)));
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
    elf_.part(elf_.contents(elf_.section(symbol.st_shndx)), symbol.st_value, symbol.st_size);
    functions_.push_back(
        {elf_.string(names, symbol.st_name), i, {symbol.st_shndx, symbol.st_value}, symbol.st_value + symbol.st_size});
  }
  std::ranges::sort(functions_, {}, [](const Function& function) { return std::pair(function.start, function.index); });
  for (std::size_t i = 1; i < functions_.size(); ++i) {
    Function& earlier = functions_[i - 1];
    if (earlier.start.section == functions_[i].start.section)
      earlier.end = std::min(earlier.end, functions_[i].start.offset);
  }
  const auto read_if_possible = [&](std::string_view section) {
    try {
      return read_lines(section);
    } catch (const Error& error) {
      fault_of_lines_ = error.message();
      return LineTable();
    }
  };
  source_lines_ = read_if_possible(".debug_line");
  ptx_lines_ = read_if_possible(".nv_debug_line_sass");
  // Only a cubin that was linked names its texts.
  for (const std::string& name : ptx_lines_.files)
    ptx_texts_.push_back(elf_.contents(name.empty() ? ".nv_debug_ptx_txt" : name));
}

LineTable Cubin::read_lines(std::string_view section) const {
  struct Relocation {
    std::uint64_t symbol;
    std::optional<std::uint64_t> addend;
  };
  std::map<std::uint64_t, Relocation> relocations;
  const std::string_view plain = elf_.contents(text::join(".rel", section));
  for (std::size_t at = 0; at < plain.size(); at += sizeof(Elf64_Rel)) {
    const auto entry = elf_.read<Elf64_Rel>(plain, at);
    relocations[entry.r_offset] = {ELF64_R_SYM(entry.r_info), std::nullopt};
  }
  const std::string_view added = elf_.contents(text::join(".rela", section));
  for (std::size_t at = 0; at < added.size(); at += sizeof(Elf64_Rela)) {
    const auto entry = elf_.read<Elf64_Rela>(added, at);
    relocations[entry.r_offset] = {ELF64_R_SYM(entry.r_info), static_cast<std::uint64_t>(entry.r_addend)};
  }
  return {elf_, section, [&](std::uint64_t at, std::uint64_t word) -> CodeAddress {
            const auto found = relocations.find(at);
            // The linker leaves the lines of functions that it has dropped.
            if (found == relocations.end() || found->second.symbol >= symbols_.size()) return {};
            const Elf64_Sym& symbol = symbols_[found->second.symbol];
            return {symbol.st_shndx, symbol.st_value + found->second.addend.value_or(word)};
          }};
}

const Cubin::Function* Cubin::function_at(std::string_view symbol, std::uint64_t offset, CodeAddress& address) const {
  const auto named = std::ranges::find(functions_, symbol, &Function::symbol);
  if (named == functions_.end()) return nullptr;
  address = {named->start.section, named->start.offset + offset};
  const auto after = std::ranges::upper_bound(functions_, address, {}, &Function::start);
  if (after <= named) return nullptr;
  const Function& found = *std::prev(after);
  return address.offset < found.end && (address.offset - found.start.offset) % instruction_bytes == 0 ? &found
                                                                                                      : nullptr;
}

const Cubin::Function& Cubin::owner_of(const Function& function) const {
  return *std::ranges::lower_bound(functions_, CodeAddress{function.start.section}, {}, &Function::start);
}

std::string Cubin::ptx(std::size_t file) const {
  std::string text(ptx_texts_[file]);
  std::ranges::replace(text, '\0', '\n');
  return text;
}

}  // namespace gantry::profiler

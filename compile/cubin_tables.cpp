#include "compile/cubin_tables.hpp"

#include <algorithm>
#include <array>

namespace gantry::compile {
namespace {

constexpr std::uint32_t attributes_type = SHT_LOPROC;
constexpr std::uint32_t calls_type = SHT_LOPROC + 1;
constexpr std::uint32_t prototypes_type = SHT_LOPROC + 2;
/// Of variables that have initial values, in relocatable code.
constexpr std::uint32_t initial_type = SHT_LOPROC + 8;

class Tables {
 public:
  Tables(const Elf& elf, const Elf64_Ehdr& header, std::uint64_t sections)
      : elf_(elf), sections_(sections), implied_(implied_symbols(elf, header)) {}

  void check(const Elf64_Shdr& section) const {
    // Those with such a flag hold a second form of the code, which has tables of other layouts.
    if ((section.sh_flags & SHF_MASKPROC) != 0) return;
    const std::uint32_t type = section.sh_type;
    const bool is_code = (section.sh_flags & SHF_EXECINSTR) != 0;
    require(section.sh_addralign != 0 && (is_code || type == SHT_SYMTAB || section.sh_info < sections_));
    // The top byte may count its registers.
    if (is_code) require_function(section, section.sh_info & 0xFFFFFFU);
    if (type == SHT_SYMTAB) check_symbols(section);
    if (type == SHT_REL || type == SHT_RELA) check_relocations(section);
    if (type == SHT_NOTE) check_notes(elf_.contents(section));
    if (type == attributes_type) check_attributes(section);
    if (type == calls_type || type == prototypes_type) check_pairs(section);
    if (type == initial_type) elf_.contents(section);
  }

  void require(bool holds) const {
    if (!holds) elf_.refuse();
  }

 private:
  std::uint32_t word(std::string_view bytes, std::uint64_t at) const { return elf_.read<std::uint32_t>(bytes, at); }

  Elf64_Shdr symbols_of(const Elf64_Shdr& user) const { return implied_ ? *implied_ : elf_.section(user.sh_link); }

  Elf64_Sym symbol(const Elf64_Shdr& user, std::uint64_t index) const {
    return elf_.read<Elf64_Sym>(elf_.contents(symbols_of(user)), index * sizeof(Elf64_Sym));
  }

  void require_function(const Elf64_Shdr& user, std::uint64_t index) const {
    require(ELF64_ST_TYPE(symbol(user, index).st_info) == STT_FUNC);
  }

  void check_symbols(const Elf64_Shdr& section) const {
    const std::string_view table = elf_.contents(section);
    for (std::uint64_t at = 0; at < table.size(); at += sizeof(Elf64_Sym)) {
      const auto one = elf_.read<Elf64_Sym>(table, at);
      require(ELF64_ST_BIND(one.st_info) <= STB_WEAK);
      if (one.st_shndx == SHN_UNDEF || one.st_shndx >= SHN_LORESERVE) continue;
      const Elf64_Shdr home = elf_.section(one.st_shndx);
      const auto type = ELF64_ST_TYPE(one.st_info);
      // Those are references to textures, samplers and surfaces, which lie in no section.
      require(type < STT_LOOS || type > STT_HIOS);
      if (type != STT_SECTION && type != STT_NOTYPE)
        require((type == STT_FUNC) == ((home.sh_flags & SHF_EXECINSTR) != 0));
      if (home.sh_type != SHT_PROGBITS && home.sh_type != initial_type) continue;
      elf_.part(elf_.contents(home), one.st_value, one.st_size);
      require(type != STT_OBJECT || home.sh_size != 0);
    }
  }

  void check_relocations(const Elf64_Shdr& section) const {
    constexpr std::uint32_t more_than_any_type = 1024;
    const std::string_view table = elf_.contents(section);
    for (std::uint64_t at = 0; at < table.size(); at += section.sh_entsize)
      require(ELF64_R_TYPE(elf_.read<Elf64_Rel>(table, at).r_info) < more_than_any_type);
  }

  /// The toolkit's note has a version, the offsets of five strings, and then those.
  void check_notes(std::string_view bytes) const {
    constexpr std::uint32_t toolkit = 2000;
    constexpr std::uint64_t strings_start = 24;
    for (std::uint64_t at = 0; at < bytes.size();) {
      const auto note = elf_.read<Elf64_Nhdr>(bytes, at);
      at += sizeof note + round_up(std::size_t{note.n_namesz}, 4);
      const std::string_view value = elf_.part(bytes, at, note.n_descsz);
      for (std::uint64_t i = 4; note.n_type == toolkit && i < strings_start; i += 4)
        elf_.string(value, strings_start + word(value, i));
      at += round_up(value.size(), 4);
    }
  }

  /// Four bytes each, of which those of the last form give the size of a value that follows.
  void check_attributes(const Elf64_Shdr& section) const {
    constexpr std::uint8_t sized = 4;
    constexpr std::uint8_t externals = 0x0F;
    constexpr std::uint8_t parameter_bank = 0x0A;
    // In the module's own table, the driver follows the value of this kind whatever its form.
    constexpr std::uint8_t followed = 0x5D;
    // The sizes of the frame and the stack, and the registers.
    constexpr std::array<std::uint8_t, 4> of_functions{0x11, 0x12, 0x23, 0x2F};
    const std::string_view bytes = elf_.contents(section);
    for (std::uint64_t at = 0; at < bytes.size();) {
      const auto [form, kind, low, high] = elf_.read<std::array<std::uint8_t, 4>>(bytes, at);
      require(form != 0 && form <= sized);
      const std::string_view value = elf_.part(bytes, at + 4, form == sized ? low + 256U * high : 0U);
      require(kind != followed || form == sized || section.sh_info != 0);
      if (kind == parameter_bank) symbol(section, word(value, 0));
      if (std::ranges::count(of_functions, kind) != 0) require_function(section, word(value, 0));
      for (std::uint64_t i = 0; kind == externals && i < value.size(); i += 4) symbol(section, word(value, i));
      at += 4 + value.size();
    }
  }

  /// A function, and either another or its prototype's place among the symbols' names. The calls are in lists, each
  /// headed by 0 and its negated number; the first and the fourth are of functions.
  void check_pairs(const Elf64_Shdr& section) const {
    const std::string_view table = elf_.contents(section);
    const std::string_view names = elf_.contents(elf_.section(symbols_of(section).sh_link));
    std::uint32_t list = 0;
    for (std::uint64_t at = 0; at < table.size(); at += 8) {
      const std::uint32_t first = word(table, at);
      const std::uint32_t second = word(table, at + 4);
      if (first == 0 && section.sh_type == calls_type) {
        require(0 - second == ++list);
        continue;
      }
      require((list != 0) == (section.sh_type == calls_type));
      require_function(section, first);
      if (list == 1 || list == 4) {
        require_function(section, second);
      } else {
        elf_.string(names, second);
      }
    }
  }

  const Elf& elf_;
  std::uint64_t sections_;
  std::optional<Elf64_Shdr> implied_;
};

}  // namespace

std::optional<Elf64_Shdr> implied_symbols(const Elf& elf, const Elf64_Ehdr& header) {
  if (header.e_machine != EM_CUDA || header.e_ident[EI_ABIVERSION] >= 8) return std::nullopt;
  const std::vector<Elf64_Shdr> tables = elf.sections(SHT_SYMTAB);
  return tables.empty() ? std::nullopt : std::optional(tables.front());
}

void check_cubin_tables(const Elf& elf, const Elf64_Ehdr& header, std::uint64_t sections) {
  const Tables tables(elf, header, sections);
  // In version 8, the top byte of the flags is a section. Of three bits for the kind of code, the lowest stands alone.
  const std::uint32_t flags = header.e_ident[EI_ABIVERSION] == 8 ? header.e_flags : 0;
  tables.require(flags >> 24U < sections && ((flags & 1U) == 0 || (flags & 6U) == 0));
  for (std::uint64_t i = 1; i < sections; ++i) tables.check(elf.section(i));
}

}  // namespace gantry::compile

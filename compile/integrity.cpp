#include "compile/integrity.hpp"

#include <ar.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/elf.hpp"
#include "compile/cubin_tables.hpp"
#include "compile/fatbin.hpp"
#include "compile/fields.hpp"

namespace gantry::compile {
namespace {

void check_fatbin(std::string_view& bytes);

class ElfCheck {
 public:
  explicit ElfCheck(std::string_view bytes) : bytes_(bytes), elf_(bytes, ""), header_(field<Elf64_Ehdr>(bytes, 0)) {}

  void run() {
    require(header_.e_ident[EI_CLASS] == ELFCLASS64 && header_.e_ident[EI_DATA] == ELFDATA2LSB &&
            header_.e_ehsize == sizeof header_ && header_.e_shentsize == sizeof(Elf64_Shdr) &&
            (header_.e_phnum == 0 || header_.e_phentsize == sizeof(Elf64_Phdr)));
    for (std::uint64_t i = 0; i < header_.e_phnum; ++i) {
      const auto segment = field<Elf64_Phdr>(bytes_, header_.e_phoff + i * sizeof(Elf64_Phdr));
      part(bytes_, segment.p_offset, segment.p_filesz);
    }
    // The first section holds the figures that the header's 16 bits cannot.
    const Elf64_Shdr first = elf_.section(0);
    require(first.sh_name == 0 && first.sh_type == SHT_NULL && first.sh_flags == 0 && first.sh_offset == 0 &&
            (first.sh_size == 0 || header_.e_shnum == 0) && (first.sh_link == 0 || header_.e_shstrndx == SHN_XINDEX) &&
            first.sh_info == 0);
    count_ = header_.e_shnum != 0 ? header_.e_shnum : first.sh_size;
    // NVIDIA's driver takes the file to end with the later table, even if that is an empty one of segments.
    require(header_.e_phoff <= header_.e_shoff ||
            (header_.e_phoff <= bytes_.size() && (header_.e_phoff - header_.e_shoff) / sizeof(Elf64_Shdr) >= count_));
    const std::string_view names = strings(header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : first.sh_link);
    for (std::uint64_t i = 1; i < count_; ++i) {
      const Elf64_Shdr section = elf_.section(i);
      check(section, elf_.string(names, section.sh_name));
    }
    elf_.notes(0);
    if (is_cubin()) check_cubin_tables(elf_, header_, count_);
  }

 private:
  bool is_cubin() const noexcept { return header_.e_machine == EM_CUDA; }

  std::string_view strings(std::uint64_t index) const {
    require(index < count_ && elf_.section(index).sh_type == SHT_STRTAB);
    const std::string_view table = elf_.contents(elf_.section(index));
    require(table.ends_with('\0'));
    return table;
  }

  template <class Entry, class Check>
  void check_each(const Elf64_Shdr& section, const Check& check) const {
    require(section.sh_entsize == sizeof(Entry));
    const std::string_view table = elf_.contents(section);
    for (std::uint64_t at = 0; at < table.size(); at += sizeof(Entry)) check(field<Entry>(table, at));
  }

  template <class Entry>
  void check_relocations(const Elf64_Shdr& section) const {
    const Elf64_Shdr symbols = implied_ ? *implied_ : elf_.section(section.sh_link);
    require((symbols.sh_type == SHT_SYMTAB || symbols.sh_type == SHT_DYNSYM) && section.sh_info < count_);
    const Elf64_Shdr target = elf_.section(section.sh_info);
    // Those of a shared object give addresses, and those of a compressed section places in what it unpacks to.
    const bool has_offsets = header_.e_type != ET_DYN && (target.sh_flags & SHF_COMPRESSED) == 0;
    check_each<Entry>(section, [&](const Entry& entry) {
      require(ELF64_R_SYM(entry.r_info) < symbols.sh_size / sizeof(Elf64_Sym));
      require(!has_offsets || entry.r_offset < target.sh_size);
    });
  }

  void check(const Elf64_Shdr& section, std::string_view name) const {
    const std::uint32_t type = section.sh_type;
    // A stale link is a small number, but in a small file it may lie past the last section.
    const std::uint64_t links = implied_ ? std::max<std::uint64_t>(count_, 256) : count_;
    require(section.sh_offset <= bytes_.size() && section.sh_link < links &&
            ((section.sh_flags & SHF_INFO_LINK) == 0 || section.sh_info < count_) &&
            (section.sh_addralign & (section.sh_addralign - 1)) == 0);
    // Vendors have types of their own for variables that, as with SHT_NOBITS, have a size but no bytes in the file.
    if (type == SHT_NOBITS || (type >= SHT_LOPROC && (section.sh_flags & SHF_WRITE) != 0)) return;
    std::string_view contents = elf_.contents(section);
    if (type == SHT_SYMTAB || type == SHT_DYNSYM) {
      check_each<Elf64_Sym>(section, [&, names = strings(section.sh_link)](const Elf64_Sym& symbol) {
        require(symbol.st_name < names.size() && (symbol.st_shndx < count_ || symbol.st_shndx >= SHN_LORESERVE));
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || header_.e_type == ET_DYN || symbol.st_shndx == SHN_UNDEF ||
            symbol.st_shndx >= SHN_LORESERVE)
          return;
        part(elf_.contents(elf_.section(symbol.st_shndx)), symbol.st_value, symbol.st_size);
      });
      require(section.sh_info <= contents.size() / sizeof(Elf64_Sym));
    }
    if (type == SHT_REL) check_relocations<Elf64_Rel>(section);
    if (type == SHT_RELA) check_relocations<Elf64_Rela>(section);
    // Only a host's object has these, and a fatbin holds none, so the checks do not nest.
    if (is_cubin() || (name != ".nv_fatbin" && name != "__nv_relfatbin")) return;
    while (!contents.empty() && contents.front() != '\0') check_fatbin(contents);
  }

  std::string_view bytes_;
  Elf elf_;
  Elf64_Ehdr header_;
  std::optional<Elf64_Shdr> implied_ = implied_symbols(elf_, header_);
  std::uint64_t count_ = 0;
};

void check_member(std::string_view image) {
  if (!image.starts_with(ELFMAG)) return;
  require(field<Elf64_Ehdr>(image, 0).e_machine == EM_CUDA);
  ElfCheck(image).run();
}

/// Removes it from the front of `bytes`.
void check_fatbin(std::string_view& bytes) {
  for (const FatbinEntry& entry : take_fatbin(bytes)) check_member(entry.image);
}

/// Each member has a header, with its size in decimal digits, and starts at an even offset. The index, if there is one,
/// lists the offsets of members, most significant byte first.
void check_archive(std::string_view bytes) {
  for (std::uint64_t at = SARMAG; at < bytes.size(); at += at % 2) {
    const std::string_view header = part(bytes, at, sizeof(ar_hdr));
    std::string_view digits = header.substr(offsetof(ar_hdr, ar_size), sizeof(ar_hdr::ar_size));
    const std::string_view member =
        part(bytes, at + sizeof(ar_hdr), static_cast<std::uint64_t>(text::take_number(digits).value_or(-1)));
    require(header.ends_with(ARFMAG));
    if (member.starts_with(ELFMAG)) ElfCheck(member).run();
    const auto word = [&](std::uint64_t index) { return __builtin_bswap32(field<std::uint32_t>(member, 4 * index)); };
    for (std::uint64_t i = header.starts_with("/ ") ? word(0) : 0; i != 0; --i)
      require(part(bytes, word(i), sizeof(ar_hdr)).ends_with(ARFMAG));
    at += sizeof(ar_hdr) + member.size();
  }
}

/// After its magic number come blocks: a word with the block's kind, and one with the number of words that follow. The
/// table of strings is written after the module.
void check_bitcode(std::string_view bytes) {
  constexpr std::uint32_t module = 8;
  constexpr std::uint32_t strings = 23;
  bool has_module = false;
  bool has_strings = false;
  for (std::uint64_t at = 4; at < bytes.size();) {
    const auto opening = field<std::uint32_t>(bytes, at);
    require((opening & 3U) == 1);
    has_module = has_module || (opening >> 2U & 0xFFU) == module;
    has_strings = has_strings || (opening >> 2U & 0xFFU) == strings;
    at += 8 + part(bytes, at + 8, std::uint64_t{4} * field<std::uint32_t>(bytes, at + 4)).size();
  }
  require(has_module && has_strings);
}

}  // namespace

bool is_intact(ModuleFormat format, std::string_view bytes) try {
  using enum ModuleFormat;
  if (format == cubin || format == code_object || format == object) ElfCheck(bytes).run();
  if (format == fatbin) check_fatbin(bytes);
  if (format == library) check_archive(bytes);
  if (format == bitcode) check_bitcode(bytes);
  return format != spirv || bytes.size() % 4 == 0;
} catch (const Error&) {
  return false;
}

bool unpacks_intact(std::string_view fatbin, const std::function<int(std::string_view architecture)>& rate) try {
  const std::vector<FatbinEntry> entries = take_fatbin(fatbin);
  int best = 1;
  for (const FatbinEntry& entry : entries) best = std::max(best, rate(entry.architecture));
  for (const FatbinEntry& entry : entries) {
    if (rate(entry.architecture) == best) check_member(Unpacked(entry).bytes());
  }
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace gantry::compile

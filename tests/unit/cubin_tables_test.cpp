// Damage on which NVIDIA's driver or linker has been seen to crash.

#include <cstring>

#include "base/elf.hpp"
#include "compile/integrity.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

using gantry::ModuleFormat;
using gantry::compile::is_intact;

namespace {

struct Cubin {
  std::size_t start_of(const char* name) const {
    REQUIRE_FALSE(elf.contents(name).empty());
    return static_cast<std::size_t>(elf.contents(name).data() - bytes.data());
  }

  std::size_t header_of(std::size_t section) const { return header.e_shoff + section * sizeof(Elf64_Shdr); }

  bool is_refused_with(std::size_t at, int flipped = 1) const {
    std::string damaged = bytes;
    damaged.at(at) = static_cast<char>(damaged.at(at) ^ flipped);
    return !is_intact(ModuleFormat::cubin, damaged);
  }

  const std::string bytes = test::read_file(test::data("link/callee.cubin"));
  const gantry::Elf elf{bytes, ""};
  const Elf64_Ehdr header = elf.read<Elf64_Ehdr>(bytes, 0);
};

}  // namespace

TEST_CASE_METHOD(Cubin, "a cubin's headers and notes must refer to what is there", "[format]") {
  REQUIRE(is_intact(ModuleFormat::cubin, bytes));
  for (std::size_t i = 1; i < header.e_shnum; ++i) {
    CAPTURE(i);
    CHECK(is_refused_with(header_of(i) + offsetof(Elf64_Shdr, sh_info) + 2));
    CHECK(is_refused_with(header_of(i) + offsetof(Elf64_Shdr, sh_addralign),
                          static_cast<int>(elf.section(i).sh_addralign)));
  }
  CHECK(is_refused_with(offsetof(Elf64_Ehdr, e_phoff) + 3));
  CHECK(is_refused_with(offsetof(Elf64_Ehdr, e_phoff) + 1, static_cast<int>(header.e_shoff / 256 + 1)));
  if (header.e_ident[EI_ABIVERSION] != 8) return;
  CHECK(is_refused_with(offsetof(Elf64_Ehdr, e_flags)));
  CHECK(is_refused_with(offsetof(Elf64_Ehdr, e_flags) + 3, 0x80));
  // The size of the note's name, and the offset of the tool's.
  for (const std::size_t offset : {2U, 34U}) CHECK(is_refused_with(start_of(".note.nv.tkinfo") + offset));
}

TEST_CASE_METHOD(Cubin, "a cubin's attributes, calls, symbols and relocations must refer to what is there",
                 "[format]") {
  CHECK(is_refused_with(start_of(".nv.info") + 6));
  CHECK(is_refused_with(start_of(".rela.debug_frame") + offsetof(Elf64_Rela, r_info) + 2));
  for (const char* name : {".nv.callgraph", ".nv.prototype"}) {
    for (std::size_t at = 2; at < elf.contents(name).size(); at += 4) {
      CAPTURE(name, at);
      CHECK(is_refused_with(start_of(name) + at));
    }
  }
  std::size_t with_bytes = 0;
  for (std::size_t at = 0; at < elf.contents(".symtab").size(); at += sizeof(Elf64_Sym)) {
    const auto symbol = elf.read<Elf64_Sym>(elf.contents(".symtab"), at);
    if (symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF) continue;
    with_bytes += ELF64_ST_TYPE(symbol.st_info) != STT_FUNC &&
                          is_refused_with(start_of(".symtab") + at + offsetof(Elf64_Sym, st_value) + 3)
                      ? 1U
                      : 0U;
    CHECK(is_refused_with(start_of(".symtab") + at + offsetof(Elf64_Sym, st_info), 0x40));
    // A variable that becomes a reference to a surface.
    const int type = ELF64_ST_TYPE(symbol.st_info);
    CHECK(is_refused_with(start_of(".symtab") + at + offsetof(Elf64_Sym, st_info), type ^ STT_HIOS));
  }
  CHECK(with_bytes != 0);
}

TEST_CASE_METHOD(Cubin, "a variable must not lie in an empty section", "[format]") {
  const auto is_intact_with = [&](std::uint64_t size) {
    std::string changed = bytes;
    const auto write = [&](std::size_t at, const auto& value) { std::memcpy(&changed.at(at), &value, sizeof value); };
    // The variables shrink to nothing, at the start of a section that is as those of linked code.
    for (std::size_t at = 0; at < elf.contents(".symtab").size(); at += sizeof(Elf64_Sym)) {
      const auto symbol = elf.read<Elf64_Sym>(elf.contents(".symtab"), at);
      if (symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) continue;
      write(start_of(".symtab") + at, Elf64_Sym{symbol.st_name, STT_OBJECT, 0, symbol.st_shndx, 0, 0});
      write(header_of(symbol.st_shndx) + offsetof(Elf64_Shdr, sh_type), std::uint32_t{SHT_PROGBITS});
      write(header_of(symbol.st_shndx) + offsetof(Elf64_Shdr, sh_size), size);
    }
    return is_intact(ModuleFormat::cubin, changed);
  };
  CHECK(is_intact_with(4));
  CHECK_FALSE(is_intact_with(0));
}

TEST_CASE_METHOD(Cubin, "an attribute whose value the driver follows must have one", "[format]") {
  // Three attributes without values take the place of the first.
  const auto is_intact_with = [&](const std::string& first) {
    REQUIRE(elf.contents(".nv.info").substr(2).starts_with(std::string_view("\x08\x00", 2)));
    const std::string three = first + "\x01\x01\x03\x5F\x01\x01\x03\x5F\x01\x01";
    return is_intact(ModuleFormat::cubin, std::string(bytes).replace(start_of(".nv.info"), 12, three));
  };
  CHECK(is_intact_with("\x03\x5F"));
  CHECK_FALSE(is_intact_with("\x03\x5D"));
}

TEST_CASE_METHOD(Cubin, "a cubin is intact with the wrong links that CUDA 12.0 and 12.1 write", "[format]") {
  // They name another section, or in a small file none.
  const char wrong = GENERATE(char{5}, char{100});
  std::string older = bytes;
  for (std::size_t i = 1; i < header.e_shnum; ++i) {
    if (elf.section(elf.section(i).sh_link).sh_type == SHT_SYMTAB)
      older[header_of(i) + offsetof(Elf64_Shdr, sh_link)] = wrong;
  }
  older[EI_ABIVERSION] = 7;
  CHECK(is_intact(ModuleFormat::cubin, older));
  std::string wild = older;
  wild[header_of(1) + offsetof(Elf64_Shdr, sh_link) + 3] = 0x5A;
  CHECK_FALSE(is_intact(ModuleFormat::cubin, wild));
  older[EI_ABIVERSION] = 8;
  CHECK_FALSE(is_intact(ModuleFormat::cubin, older));
}

TEST_CASE("the options of a fatbin's entry must lie in its header", "[format]") {
  const std::string bytes = test::read_file(test::data("link/callee.fatbin"));
  const auto word = [&](std::size_t at) { return gantry::read_at<std::uint32_t>(bytes, at).value_or(0); };
  std::size_t with_options = 0;
  for (std::size_t at = 16; at < bytes.size(); at += word(at + 4) + word(at + 8)) {
    if (word(at + 20) == 0) continue;
    ++with_options;
    for (const std::size_t offset : {3U, 7U})
      CHECK_FALSE(is_intact(ModuleFormat::fatbin, std::string(bytes).replace(at + word(at + 20) + offset, 1, "w")));
  }
  CHECK(with_options != 0);
}

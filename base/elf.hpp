#pragma once

#include <elf.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arithmetic.hpp"
#include "base/bytes.hpp"
#include "base/text.hpp"

namespace gantry {

/// Reads a 64-bit ELF file that may be damaged, and throws `ErrorCode::invalid_module` where it is.
class Elf {
 public:
  /// Messages begin with `what`.
  Elf(std::string_view bytes, std::string what)
      : bytes_(bytes), what_(std::move(what)), header_(read<Elf64_Ehdr>(bytes, 0)) {}

  [[noreturn]] void refuse(std::string_view reason = "is cut short or damaged") const {
    throw Error({ErrorCode::invalid_module, text::join(what_, ' ', reason)});
  }

  template <class T>
  T read(std::string_view bytes, std::uint64_t offset) const {
    const std::optional<T> value = read_at<T>(bytes, offset);
    if (!value) refuse();
    return *value;
  }

  std::string_view part(std::string_view bytes, std::uint64_t offset, std::uint64_t size) const {
    if (!holds(bytes, offset, size)) refuse();
    return bytes.substr(offset, size);
  }

  /// Up to the next zero.
  std::string_view string(std::string_view bytes, std::uint64_t offset) const {
    const std::size_t end = bytes.find('\0', offset);
    if (end == std::string_view::npos) refuse();
    return bytes.substr(offset, end - offset);
  }

  Elf64_Shdr section(std::uint64_t index) const {
    return read<Elf64_Shdr>(bytes_, header_.e_shoff + index * header_.e_shentsize);
  }

  std::string_view contents(const Elf64_Shdr& section) const {
    return part(bytes_, section.sh_offset, section.sh_size);
  }

  /// Empty if there is no section of that name.
  std::string_view contents(std::string_view name) const {
    const std::string_view names = contents(section(header_.e_shstrndx));
    for (std::uint64_t i = 0; i < header_.e_shnum; ++i) {
      if (const Elf64_Shdr one = section(i); string(names, one.sh_name) == name) return contents(one);
    }
    return {};
  }

  std::vector<Elf64_Shdr> sections(std::uint32_t type) const {
    std::vector<Elf64_Shdr> found;
    for (std::uint64_t i = 0; i < header_.e_shnum; ++i) {
      if (const Elf64_Shdr one = section(i); one.sh_type == type) found.push_back(one);
    }
    return found;
  }

  /// A file that was linked from several has one for each.
  std::vector<std::string_view> notes(std::uint32_t type) const {
    std::vector<std::string_view> found;
    for (const Elf64_Shdr& one : sections(SHT_NOTE)) {
      const std::string_view bytes = contents(one);
      for (std::uint64_t at = 0; at < bytes.size();) {
        const auto note = read<Elf64_Nhdr>(bytes, at);
        at += sizeof note + round_up(std::size_t{note.n_namesz}, 4);
        if (note.n_type == type) found.push_back(part(bytes, at, note.n_descsz));
        at += round_up(std::size_t{note.n_descsz}, 4);
      }
    }
    return found;
  }

 private:
  std::string_view bytes_;
  std::string what_;
  Elf64_Ehdr header_;
};

}  // namespace gantry

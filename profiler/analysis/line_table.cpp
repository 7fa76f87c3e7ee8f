#include "profiler/analysis/line_table.hpp"

namespace gantry::profiler {
namespace {

enum Opcode : std::uint8_t {
  extended = 0,
  copy = 1,
  advance_address = 2,
  advance_line = 3,
  set_file = 4,
  add_constant_address = 8,
  add_fixed_address = 9,
};

enum Extended : std::uint8_t { end_sequence = 1, set_address = 2, inlined_call = 0x90, set_function = 0x91 };

constexpr std::uint16_t newest_version = 4;

class Cursor {
 public:
  Cursor(const Elf& elf, std::string_view bytes, std::uint64_t first) : at(first), elf_(elf), bytes_(bytes) {}

  template <class T>
  T fixed() {
    const T value = elf_.read<T>(bytes_, at);
    at += sizeof value;
    return value;
  }

  /// LEB128. A signed one wraps.
  std::uint64_t number(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = fixed<std::uint8_t>();
      value |= (byte & 0x7FU) << shift;
      if (byte >= 0x80) continue;
      return is_signed && byte >= 0x40 && shift + 7 < 64 ? value | UINT64_MAX << (shift + 7) : value;
    }
    elf_.refuse();
  }

  std::string_view string() {
    const std::string_view found = elf_.string(bytes_, at);
    at += found.size() + 1;
    return found;
  }

  std::uint64_t at;

 private:
  const Elf& elf_;
  std::string_view bytes_;
};

}  // namespace

/// Runs one compilation unit's program.
class LineTable::Unit {
 public:
  Unit(LineTable& table, const Elf& elf, std::string_view bytes, std::uint64_t start, const Relocate& relocate)
      : table_(table),
        elf_(elf),
        relocate_(relocate),
        in_(elf, bytes, start),
        first_file_(table.files.size()),
        first_row_(table.rows.size()) {
    read_header();
    while (in_.at < bytes.size()) step(in_.fixed<std::uint8_t>());
  }

 private:
  struct Registers {
    CodeAddress address{};
    std::uint64_t file = 1;
    std::uint64_t line = 1;
    /// The number of a row of the sequence, from 1.
    std::uint64_t caller = 0;
    std::uint64_t function = 0;
  };

  void read_header() {
    const auto version = in_.fixed<std::uint16_t>();
    if (version > newest_version) elf_.refuse(text::join("has lines in version ", version, " of DWARF"));
    const std::uint64_t header_bytes = in_.fixed<std::uint32_t>();
    const std::uint64_t program = in_.at + header_bytes;
    instruction_bytes_ = in_.fixed<std::uint8_t>();
    in_.at += version == newest_version ? 2 : 1;
    line_base_ = static_cast<std::uint64_t>(std::int64_t{in_.fixed<std::int8_t>()});
    line_range_ = in_.fixed<std::uint8_t>();
    if (line_range_ == 0) elf_.refuse();
    operands_.resize(in_.fixed<std::uint8_t>());
    for (std::size_t i = 1; i < operands_.size(); ++i) operands_[i] = in_.fixed<std::uint8_t>();

    table_.files.emplace_back();
    std::vector<std::string_view> folders{""};
    for (std::string_view folder = in_.string(); !folder.empty(); folder = in_.string()) folders.push_back(folder);
    for (std::string_view name = in_.string(); !name.empty(); name = in_.string()) {
      const std::uint64_t folder = in_.number();
      if (folder >= folders.size()) elf_.refuse();
      table_.files.push_back(folder == 0 || name.starts_with('/') ? std::string(name)
                                                                  : text::join(folders[folder], '/', name));
      in_.number();
      in_.number();
    }
    // NVIDIA adds where the unit's names of functions start.
    if (in_.at + sizeof(std::uint32_t) == program) first_name_ = in_.fixed<std::uint32_t>();
    in_.at = program;
  }

  void advance(std::uint64_t instructions) { now_.address.offset += instructions * instruction_bytes_; }

  void add_row() {
    const std::size_t index = table_.rows.size();
    if (now_.file >= table_.files.size() - first_file_ || now_.caller > index - first_row_) elf_.refuse();
    Row row{now_.address, first_file_ + now_.file, static_cast<std::uint32_t>(now_.line), std::nullopt, {}};
    if (now_.caller != 0) {
      row.caller = first_row_ + now_.caller - 1;
      row.function = elf_.string(names_, first_name_ + now_.function);
    }
    table_.rows.push_back(row);
    table_.starts_[now_.address] = index;
  }

  void step_extended() {
    const std::uint64_t bytes = in_.number();
    if (bytes == 0 || bytes > UINT32_MAX) elf_.refuse();
    const std::uint64_t next = in_.at + bytes;
    const auto opcode = in_.fixed<std::uint8_t>();
    if (opcode == end_sequence) {
      table_.starts_.try_emplace(now_.address);
      first_row_ = table_.rows.size();
      now_ = {};
    } else if (opcode == set_address) {
      const std::uint64_t at = in_.at;
      now_.address = relocate_(at, in_.fixed<std::uint64_t>());
    } else if (opcode == inlined_call || opcode == set_function) {
      if (opcode == inlined_call) now_.caller = in_.number();
      now_.function = in_.number();
    }
    in_.at = next;
  }

  void step(std::uint8_t opcode) {
    if (opcode == extended) {
      step_extended();
    } else if (opcode >= operands_.size()) {
      advance((opcode - operands_.size()) / line_range_);
      now_.line += line_base_ + (opcode - operands_.size()) % line_range_;
      add_row();
    } else if (opcode == copy) {
      add_row();
    } else if (opcode == advance_address) {
      advance(in_.number());
    } else if (opcode == advance_line) {
      now_.line += in_.number(true);
    } else if (opcode == set_file) {
      now_.file = in_.number();
    } else if (opcode == add_constant_address) {
      advance((UINT8_MAX - operands_.size()) / line_range_);
    } else if (opcode == add_fixed_address) {
      now_.address.offset += in_.fixed<std::uint16_t>();
    } else {
      for (unsigned i = 0; i < operands_[opcode]; ++i) in_.number();
    }
  }

  LineTable& table_;
  const Elf& elf_;
  const Relocate& relocate_;
  Cursor in_;
  const std::string_view names_ = elf_.contents(".debug_str");
  const std::size_t first_file_;
  std::size_t first_row_;
  std::uint64_t first_name_ = 0;
  std::uint64_t instruction_bytes_ = 1;
  std::uint64_t line_base_ = 0;
  std::uint64_t line_range_ = 1;
  /// How many each standard opcode has.
  std::vector<std::uint8_t> operands_;
  Registers now_;
};

LineTable::LineTable(const Elf& elf, std::string_view section, const Relocate& relocate) {
  const std::string_view bytes = elf.contents(section);
  for (std::uint64_t at = 0; at < bytes.size();) {
    const std::uint64_t start = at + sizeof(std::uint32_t);
    at = start + elf.read<std::uint32_t>(bytes, at);
    if (at != start) Unit(*this, elf, elf.part(bytes, 0, at), start, relocate);  // NOLINT(bugprone-unused-raii)
  }
}

std::optional<std::size_t> LineTable::find(CodeAddress address, std::uint64_t first) const {
  const auto after = starts_.upper_bound(address);
  if (after == starts_.begin()) return std::nullopt;
  const auto& [start, row] = *std::prev(after);
  return start.section == address.section && start.offset >= first ? row : std::nullopt;
}

}  // namespace gantry::profiler

// A kernel as a flat list of lines. Each carries its PTX text for a device, and its meaning for the reference.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/differential/forms.hpp"

namespace differential {

/// PTX's state spaces, split further where the reference keeps them apart.
enum class Space { generic, buffer, global, shared, dynamic, local, constant, parameter, call };
inline constexpr std::size_t space_count = 9;

constexpr std::size_t index(Space space) { return static_cast<std::size_t>(space); }

constexpr std::string_view suffix(Space space) {
  constexpr std::array<std::string_view, space_count> suffixes{"",       ".global", ".global", ".shared", ".shared",
                                                               ".local", ".const",  ".param",  ".param"};
  return suffixes[index(space)];
}

/// In the reference, an address holds its space above its offset. No kernel shows the bits of an address.
inline constexpr unsigned offset_width = 28;
constexpr Bits address_of(Space space, Bits offset) { return Bits{index(space)} << offset_width | offset; }

/// The first registers of every program.
inline constexpr std::array<std::string_view, 18> special_registers{
    "%tid.x",   "%tid.y",       "%tid.z",       "%ntid.x",      "%ntid.y",      "%ntid.z",
    "%ctaid.x", "%ctaid.y",     "%ctaid.z",     "%nctaid.x",    "%nctaid.y",    "%nctaid.z",
    "%laneid",  "%lanemask_eq", "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge"};

struct Operand {
  Operand() = default;
  template <std::integral T>
  Operand(T number) : text(std::to_string(number)), value(static_cast<Bits>(number)) {}

  explicit operator bool() const { return !text.empty(); }
  /// Of a predicate.
  Operand inverse() const;

  std::string text;
  /// A register's number, an immediate, or the address of a symbol.
  Bits value = 0;
  Type type{};
  bool is_register = false;
  bool negated = false;
};

enum class Action { none, compute, copy, in_space, load, store, atomic, branch, call, ret, exit, barrier, warp };

/// What the threads at a barrier or a warp instruction work out together.
enum class Meeting { sync, count, all, any, uniform, ballot, match_any, match_all, up, down, butterfly, index };

struct Line {
  std::string text;
  Action action = Action::none;
  std::vector<Operand> results{};
  /// An address comes first, and a member mask last.
  std::vector<Operand> operands{};
  std::optional<Operand> guard{};
  /// For an atomic, this gives the new value from the old one and the operands.
  const Form* form = nullptr;
  Meeting meeting = Meeting::sync;
  Space space = Space::generic;
  Type type{};
  int offset = 0;
  /// Where a branch or a call goes; or, on a line that does nothing, the label that it is. 0 is no label.
  std::size_t label = 0;
};

struct Shape {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  unsigned size() const { return x * y * z; }
  friend std::ostream& operator<<(std::ostream& out, Shape shape) {
    return out << shape.x << 'x' << shape.y << 'x' << shape.z;
  }
};

/// Every kernel is `void tested(Bits* buffer, std::uint32_t number, Structure structure)`, whose last has one of
/// these sizes. The greatest makes 4 KiB in all.
inline constexpr std::array<unsigned, 4> structure_sizes{16, 96, 272, 4080};
inline constexpr unsigned number_offset = 8;
inline constexpr unsigned structure_offset = 16;
inline constexpr std::string_view kernel_name = "tested";

using Bytes = std::vector<std::uint8_t>;

struct Program {
  std::vector<Line> lines;
  std::size_t entry_label = 0;
  std::size_t label_count = 1;
  std::size_t register_count = special_registers.size();
  Shape grid;
  Shape block;
  /// What each space holds at the start; for a space that starts undefined, only the size counts. The buffer's
  /// contents at the end are the program's result.
  std::array<Bytes, space_count> memory;

  std::string text() const;
};

Bits read_bits(const Bytes& bytes, std::size_t offset, std::size_t size);
void write_bits(Bytes& bytes, std::size_t offset, std::size_t size, Bits value);

}  // namespace differential

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/refusal.hpp"

// PTX as it is written. Instructions have no meaning yet, so one that is unknown costs only the kernels that reach it.
namespace gantry::ptx::syntax {

/// A type such as `.u32`.
struct Scalar {
  enum class Kind : std::uint8_t { bits, unsigned_integer, signed_integer, floating, predicate, opaque };

  Kind kind = Kind::bits;
  unsigned bits = 0;

  bool is_signed() const noexcept { return kind == Kind::signed_integer; }
  bool is_float() const noexcept { return kind == Kind::floating; }
  unsigned bytes() const noexcept { return bits / 8; }
};

/// From a name without its dot.
std::optional<Scalar> scalar_named(std::string_view name);

enum class Storage : std::uint8_t { reg, parameter, local, shared, global, constant, label };

struct Operand {
  enum class Kind : std::uint8_t { name, integer, float32, float64, address, vector, group, pair };

  Kind kind = Kind::integer;
  bool negated = false;
  /// Empty in an absolute address.
  std::string_view name{};
  /// A number's bits, or the offset from a name.
  std::uint64_t value = 0;
  /// Of `{a, b}`, `(a, b)` and `a|b`; and what follows the address in `[a, b]`.
  std::vector<Operand> items{};
};

/// The bits of a number as a value of this type; nothing if the two do not go together.
std::optional<std::uint64_t> bits_of(const Operand& number, Scalar type);

/// Where an initializer has an address, or some bytes of one.
struct Relocation {
  std::uint64_t offset;
  unsigned bytes;
  unsigned first_byte;
  std::string_view symbol;
  std::uint64_t addend;
};

/// A variable, a register, a numbered run of registers, or a label.
struct Declaration {
  std::string_view name{};
  Position position{};
  Storage storage = Storage::reg;
  Scalar type{};
  unsigned lanes = 1;
  /// The N of `%r<N>`.
  std::optional<std::uint64_t> run{};
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  bool external = false;
  std::vector<std::byte> initializer{};
  std::vector<Relocation> relocations{};
  /// Of a `.branchtargets` label.
  std::vector<std::string_view> targets{};
  /// Among the module's variables, for `global` and `constant`.
  std::uint64_t offset = 0;
  /// What keeps the variable from being used, if anything.
  std::string obstacle{};
};

using Names = std::unordered_map<std::string_view, const Declaration*>;

struct Scope {
  const Scope* outer = nullptr;
  Names names{};
  /// Runs of registers, by their stem.
  Names runs{};
};

/// An instruction, or the place of a label.
struct Statement {
  Position position{};
  const Scope* scope = nullptr;
  const Declaration* label = nullptr;
  std::optional<Operand> guard{};
  /// With its modifiers: "ld.global.u32".
  std::string_view opcode{};
  std::vector<Operand> operands{};
};

struct Function {
  std::string_view name{};
  Position position{};
  bool is_kernel = false;
  std::vector<const Declaration*> results{};
  std::vector<const Declaration*> parameters{};
  std::vector<Statement> body{};
  std::array<std::uint32_t, 3> max_block{};
  std::array<std::uint32_t, 3> required_block{};
  /// A directive that Vulkan cannot honour, if there is one.
  std::string_view obstacle{};
};

/// Its parts point into each other and into the text, so it stays where it is made.
struct Module {
  Module(std::string source, std::string file) : text(std::move(source)), name(std::move(file)) {}
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() = default;

  /// The file and line of the source if the PTX tells them, and otherwise its own.
  std::pair<std::string_view, std::uint32_t> source_of(const Position& position) const;

  const std::string text;
  const std::string name;
  std::deque<Declaration> declarations;
  /// The first is the module's own.
  std::deque<Scope> scopes{1};
  /// Those that have a body.
  std::map<std::string_view, Function> functions;
  std::map<std::uint32_t, std::string> source_files;
  std::uint64_t variable_bytes = 0;
  std::uint64_t initialized_bytes = 0;
  /// Where among them the `.const` ones start and end.
  std::array<std::uint64_t, 2> constants{};
};

}  // namespace gantry::ptx::syntax

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ptx/refusal.hpp"

// One kernel as a graph of blocks over typed registers. A register may be assigned many times, as in PTX, so passes
// rearrange control flow without mending values; drivers build their own SSA form anyway. Registers start as zero.
namespace gantry::ptx::ir {

/// Narrower integers are held in 32 bits.
enum class Type : std::uint8_t { boolean, i32, i64, f32, f64 };

constexpr bool is_float(Type type) noexcept { return type == Type::f32 || type == Type::f64; }
constexpr unsigned width(Type type) noexcept {
  return type == Type::boolean ? 1 : type == Type::i32 || type == Type::f32 ? 32 : 64;
}
constexpr Type integer_type(unsigned bits) noexcept { return bits > 32 ? Type::i64 : Type::i32; }
constexpr Type float_type(unsigned bits) noexcept { return bits > 32 ? Type::f64 : Type::f32; }
constexpr std::uint64_t low_bits(unsigned count) noexcept {
  return count < 64 ? (std::uint64_t{1} << count) - 1 : ~std::uint64_t{0};
}

constexpr std::uint32_t warp_size = 32;
constexpr std::uint32_t full_mask = 0xFFFFFFFF;

/// A register or a constant.
struct Value {
  Type type = Type::boolean;
  bool is_constant = true;
  /// The constant's bits, or the register's number.
  std::uint64_t bits = 0;

  bool is(std::uint64_t constant) const noexcept { return is_constant && bits == constant; }
  friend bool operator==(const Value&, const Value&) = default;
};

/// Integers are unsigned unless the name says otherwise, and comparisons of floats are false for NaN. As in SPIR-V, a
/// shift count must be less than the width, a divisor nonzero, and a float in range of the integer that it becomes.
enum class Op : std::uint8_t {
  // Functions of their operands alone.
  copy,
  bitcast,
  convert,
  convert_signed,
  pack,  ///< Low word, high word.
  low,
  high,
  select,
  add,
  subtract,
  multiply,
  divide,
  divide_signed,
  negate,
  shift_left,
  shift_right,
  shift_right_signed,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  equal,
  less,
  less_signed,
  less_equal,
  is_nan,
  count_bits,  ///< This and the next three take 32 bits.
  reverse_bits,
  insert_bits,  ///< Base, field, start, length.
  highest_bit,  ///< -1 for 0.
  fma,
  absolute,
  minimum,  ///< Of floats, ignoring a NaN.
  maximum,
  round_even,
  truncate,
  floor,
  ceiling,
  square_root,
  inverse_square_root,
  sine,
  cosine,
  exp2,
  log2,
  tanh,
  widen_half,     ///< The low half of a word. This and the next four need `Target::halves`.
  narrow_halves,  ///< Two floats to the low and the high half of a word.
  add_halves,     ///< This and the next two work on both halves of their words.
  multiply_halves,
  fma_halves,
  to_generic,  ///< From an address in `space`.
  builtin,
  // Memory. The first operand is the address; values are one word for each 4 bytes, but an atomic's are whole.
  load,
  store,
  atomic,
  fence,
  clock,
  // Images. The first operand is the index in the table, and a texel is four values. A layer is the last coordinate.
  sample,       ///< Level, coordinates.
  fetch,        ///< From a buffer: the texel's index.
  read_texel,   ///< Coordinates.
  write_texel,  ///< Coordinates, texel.
  // Reports to the host.
  print,  ///< Format, arguments. Gives what `printf` returns.
  fail,   ///< The thread is about to exit. For an assertion: expression, file, line, function.
  // Synchronization. Those of a warp have the mask of its members as their last operand.
  barrier,
  barrier_count,  ///< A barrier that counts the threads whose operand is true.
  barrier_any,
  yield,  ///< Lets the other threads of the block run.
  warp_barrier,
  shuffle,  ///< Value, source lane.
  ballot,
  match,  ///< The members that have the same value.
  active_mask,
  first_value,  ///< That of the lowest active lane; on subgroups only.
};

constexpr bool is_pure(Op op) noexcept { return op <= Op::builtin; }
constexpr bool is_of_halves(Op op) noexcept { return op >= Op::widen_half && op <= Op::fma_halves; }
constexpr bool is_access(Op op) noexcept { return op == Op::load || op == Op::store || op == Op::atomic; }
constexpr bool is_of_image(Op op) noexcept { return op >= Op::sample && op <= Op::write_texel; }
constexpr bool synchronizes(Op op) noexcept { return op >= Op::barrier; }
constexpr bool is_barrier(Op op) noexcept { return op >= Op::barrier && op <= Op::barrier_any; }
constexpr bool is_of_warp(Op op) noexcept { return op >= Op::warp_barrier; }

/// `scratch` is shared memory of the compiler's own. `parameter` becomes the push constants.
enum class Space : std::uint8_t { generic, global, shared, local, parameter, scratch };

/// The high word of a generic address in shared or local memory. No device has such addresses of its own. It is a
/// multiple of the widest element, so it leaves no trace in the low word of an address over an element's size.
constexpr std::uint32_t generic_tag(Space space) noexcept { return space == Space::shared ? 0x5A000010 : 0x5A000110; }

enum class Builtin : std::uint8_t {
  // Resolved by `bind_launch`.
  thread,
  block_x,
  grid_x,
  parameters,
  variables,
  reports,
  kernel_number,  ///< What the host knows the kernel by, in a report.
  dynamic_shared,
  dynamic_shared_bytes,
  // Vulkan's own.
  invocation,
  subgroup,
  lane,
  group_x,
  group_y,
  group_z,
  groups_x,
  groups_y,
  groups_z,
};

enum class Atomic : std::uint8_t {
  add,
  minimum,
  maximum,
  minimum_signed,
  maximum_signed,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  compare_exchange,  ///< Expected, new.
  increment,
  decrement,
};

enum class Sharing : std::uint8_t {
  constant,  ///< No thread writes it during the launch.
  weak,      ///< Ordered by barriers and fences.
  strong,    ///< Volatile, or a relaxed atomic.
};

struct Access {
  Space space = Space::generic;
  std::uint8_t bytes = 4;
  Sharing sharing = Sharing::weak;
  Atomic atomic = Atomic::add;
  /// Whether a fence reaches the block alone.
  bool block_scope = false;
};

enum class Geometry : std::uint8_t { plane, layers, volume };

struct Image {
  Geometry geometry = Geometry::plane;
  bool is_signed = false;
  /// Of a surface's texel.
  std::uint8_t bytes = 0;
};

struct Instruction {
  Op op = Op::copy;
  std::vector<Value> results{};
  std::vector<Value> operands{};
  Access access{};
  Builtin builtin{};
  Image image{};
  Position position{};
};

using BlockId = std::uint32_t;
constexpr BlockId no_block = UINT32_MAX;

enum class Exit : std::uint8_t {
  finish,
  jump,
  branch,  ///< To the first target if the condition holds.
  repeat,  ///< After `shape_loops`, a loop's only way back: the targets are its header, and the block that follows it.
  loop,    ///< After `structure`, a loop's header: the targets are its body, and the block that jumps back.
};

struct Block {
  std::vector<Instruction> code{};
  Exit exit = Exit::finish;
  Value condition{};
  std::array<BlockId, 2> targets{no_block, no_block};
  /// After `structure`, where a branch or a loop ends.
  BlockId merge = no_block;
  Position position{};

  /// A `repeat` leads on to the block after its loop, which makes a kernel with shaped loops acyclic.
  template <class Self>
  static auto successors_of(Self& block) {
    const std::size_t count = block.exit == Exit::finish ? 0 : block.exit == Exit::branch ? 2 : 1;
    return std::span(block.targets).subspan(block.exit == Exit::repeat ? 1 : 0, count);
  }
  std::span<BlockId> successors() { return successors_of(*this); }
  std::span<const BlockId> successors() const { return successors_of(*this); }
};

struct Kernel {
  /// Starts at the first, to which nothing leads.
  std::vector<Block> blocks{1};
  std::uint64_t register_count = 0;

  std::uint32_t threads = 0;
  std::uint64_t parameter_bytes = 0;
  std::uint64_t push_bytes = 0;
  std::uint64_t shared_bytes = 0;
  std::uint64_t dynamic_shared_alignment = 16;
  std::uint64_t local_bytes = 0;
  std::uint64_t scratch_bytes = 0;
  /// What shared memory is an array of, unless it has a view for each width.
  Type shared_cell = Type::i32;
  bool shared_views = false;

  template <class Test>
  const Instruction* find(const Test& test) const {
    for (const Block& block : blocks) {
      for (const Instruction& instruction : block.code) {
        if (test(instruction)) return &instruction;
      }
    }
    return nullptr;
  }

  bool has(bool (*kind)(Op) noexcept) const {
    return find([kind](const Instruction& instruction) { return kind(instruction.op); }) != nullptr;
  }
  bool has(Op op) const {
    return find([op](const Instruction& instruction) { return instruction.op == op; }) != nullptr;
  }
};

}  // namespace gantry::ptx::ir

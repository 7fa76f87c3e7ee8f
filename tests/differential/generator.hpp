// The generator's insides, shared by the files that each write one kind of statement.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/differential/builder.hpp"
#include "tests/differential/generate.hpp"

namespace differential {

/// Among which threads a value is the same, or which threads pass through a place together. Exited ones never count.
enum class Level { thread, group, warp, block };

/// A label ahead, or a loop's head, and the context of the code that a jump to it skips.
struct Target {
  std::size_t label;
  Level level;
  Operand mask;
};

struct Context {
  Level level = Level::block;
  /// The lanes that are here together, from `Level::group` up.
  Operand mask = -1;
  /// The innermost loop's, which is as uniform as this context.
  Operand counter{};
  std::vector<Target> targets{};
  unsigned depth = 0;
};

/// Memory that only this thread uses, or that no thread writes.
struct Area {
  Space space = Space::generic;
  Operand base{};
  /// A power of two, to which the base is aligned, up to 16.
  unsigned size = 0;
  bool writable = true;
  /// Set if the area can also be reached by name.
  Address named{};
};

enum class AreaKind {
  local,
  buffer,
  variable,
  shared,
  dynamic,
  packed_buffer,
  packed_shared,
  table,
  constants,
  initialized,
  structure,
};

struct Function {
  std::string name;
  std::size_t label = 0;
  /// What a call's context must be at least.
  Level level = Level::thread;
  /// The symbols have the type of their value; that of a structure is `b8`.
  Operands parameters{};
  Operand result{};
  /// Whether the last parameter is a generic pointer.
  bool takes_pointer = false;
};

class Generator {
 public:
  Generator(std::uint64_t seed, std::set<unsigned> omitted);
  RandomKernel generate();

 private:
  static constexpr unsigned area_size = 32;
  static constexpr unsigned table_size = 1024;
  /// Of structures that functions take and return: a b64, a b32, a b16 and two b8.
  static constexpr unsigned record_size = 16;

  /// What belongs to the function that is being written. Most of it is set up in the prologue, on first use.
  struct Frame {
    bool is_kernel = false;
    std::size_t budget = 0;
    std::size_t end_label = 0;
    /// A bound on how often a thread runs the statement that is being written.
    unsigned repeats = 1;
    /// Registers that statements read and overwrite.
    std::map<std::pair<Bits, unsigned>, Operand> pool{};
    std::map<std::string, Operand> values{};
    std::map<AreaKind, Area> areas{};
  };

  /// The prologue's register of that name, made by `make` on first use.
  template <class Make>
  Operand once(const std::string& name, Make make) {
    if (const auto found = frame_.values.find(name); found != frame_.values.end()) return found->second;
    return frame_.values[name] = code_.in_prologue(make);
  }

  // generator.cpp
  void choose_features();
  void choose_shape();
  void as_statement(const std::function<void()>& write);
  void choose_statement(const Context& context);
  void statement(const Context& context);
  void statements(const Context& context, unsigned most);
  void fill_budget(const Context& context);

  // values.cpp
  Operand linear(const std::string& position, const std::string& extent);
  Operand thread_in_block();
  Operand thread_in_grid();
  Operand lane();
  Operand buffer();
  Operand uniform();
  Operand hash();
  Operand hashed(const Context& context, Level level);
  Operand advance(const Operand& base, const Operand& index, unsigned stride);
  Operand& pool_slot(Type type, unsigned number);
  Operand pooled(Type type);
  Operand initial_value(Type type);
  Operand tame(Type type, const Operand& bits);
  Operand bits_of(const Operand& value);
  Operand operand_for(Parameter parameter, bool may_be_immediate);
  void observe(const Operand& value);
  void deliver(const Operand& value);
  void maybe_guard();
  void arithmetic(const Context& context);

  // control.cpp
  Context nested(const Context& context);
  Operand condition(const Context& context, Level level, bool rare = false);
  void branches(const Context& context);
  void loop(const Context& context);
  void gotos(const Context& context);
  void jump(const Context& context);
  void leave(const Context& context);
  void scatter_blocks();

  // calls.cpp
  void write_function();
  void write_return(const Function& function);
  void store_record(const Operand& record);
  Operands load_record(const Operand& record);
  void call(const Context& context);

  // memory.cpp
  Area area(AreaKind kind);
  Area make_area(AreaKind kind);
  Area own_part(Space space, unsigned size);
  Area initialized_area(Space space);
  Operand in_buffer(unsigned size);
  Operand generic(const Area& of);
  Operand pointer();
  Operand new_pointer();
  Area any_area();
  Address address_in(const Area& within, unsigned size);
  void load_or_store(const Context& context);
  void move_pointer(const Context& context);
  void fence(const Context& context);

  // atomics.cpp
  const Form& atomic_form(bool commuting);
  void emit_atomic(const Operands& results, const Form& form, const Address& at, const Operands& operands);
  Operand tally(const Form& form, Space space);
  Operand atomic_operand(const Form& form);
  void private_atomic(const Context& context);
  void contended_atomic(const Context& context);
  void read_shared_tallies();

  // synchronization.cpp
  bool may_use_barrier(const Context& context) const;
  Operand barrier_instruction();
  Operand side();
  void barrier(const Context& context);
  void exchange(const Context& context);
  void exchange(const Context& context, bool writes);
  Operands meet(Meeting meeting, Operands operands, const Operand& mask);
  Operand live_lanes(const Context& context);
  Operand if_live(const Operand& live, const Operand& source, const Operand& value, const Operand& otherwise);
  Operands warp_operands(Meeting meeting, const Operand& live, Type matched);
  void warp_operation(const Context& context);
  void warp_exchange(const Context& context);
  void in_both_arms(const Context& context);

  Random random_;
  Builder code_;
  std::set<unsigned> omitted_;
  std::vector<unsigned> kept_;
  unsigned statement_count_ = 0;
  Features features_;
  Frame frame_;
  std::vector<Function> functions_;
  std::vector<std::pair<Address, Type>> shared_tallies_;
  unsigned table_offset_ = 0;
  /// A bound on the values that one thread writes to its trace.
  unsigned trace_length_ = 0;
  /// Where warps meet at different instructions, all of those must be of one kind.
  Meeting barrier_kind_ = Meeting::sync;
  /// Set when the prologue writes what other threads will use.
  bool prologue_needs_barrier_ = false;
};

}  // namespace differential

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tests/differential/program.hpp"

namespace differential {

using Operands = std::vector<Operand>;

struct Address {
  Space space = Space::generic;
  Operand base;
  int offset = 0;
};

Operand immediate(Type type, Bits value);
Operand symbol(std::string name, Bits address);
Operand special(std::string_view name);
/// "a, b, c"
std::string list(const Operands& operands, std::string_view separator = ", ");

/// Writes a program, one function after another.
class Builder {
 public:
  explicit Builder(unsigned structure_size);

  Program& program() { return program_; }
  /// The lines of the current function so far, dropped ones too.
  std::size_t size() const { return prologue_.size() + body_.size() + dropped_; }
  std::vector<Line>& body() { return body_; }
  /// Drops the body's lines from that one on.
  void drop_from(std::size_t line);

  /// Sets aside memory, and gives its offset in the space.
  unsigned reserve(Space space, std::size_t size);
  /// A byte array. `local` puts the declaration in the current function.
  Operand variable(Space space, std::size_t size, bool local = false);
  /// An array of `type` with initial values.
  Operand variable(Space space, Type type, const Operands& values);

  /// The kernel's parameters.
  static Address buffer_parameter();
  static Address number_parameter();
  static Address structure_parameter();

  /// Runs `write` so that its lines go before the function's body, where they dominate every use.
  template <class Write>
  auto in_prologue(Write write) {
    const bool before = std::exchange(in_prologue_, true);
    auto result = write();
    in_prologue_ = before;
    return result;
  }

  Operand fresh(Type type);
  Line& emit(Line line);
  /// Makes the latest instruction depend on a predicate.
  void guard(const Operand& predicate);

  void compute(const Form& form, const Operands& results, const Operands& operands);
  void set(const Operand& result, const std::string& form, const Operands& operands);
  /// Into a fresh register.
  Operand op(const std::string& form, const Operands& operands);
  /// An instruction that changes nothing in the reference, such as `cvta`.
  Operand copy(const std::string& opcode, const Operand& from);

  /// `before` and `after` are modifiers, on either side of the space.
  void load(const Operands& results, Type type, const Address& from, std::string_view before = "",
            std::string_view after = "");
  Operand load(Type type, const Address& from);
  void store(const Address& to, Type type, const Operands& values, std::string_view before = "");
  /// `red` if there is no result.
  void atomic(const Operands& results, const Form& form, const Address& at, const Operands& operands,
              std::string_view scope);

  std::size_t new_label() { return program_.label_count++; }
  static Line label_line(std::size_t label);
  static Line branch_line(std::size_t label, bool uniform);
  void place(std::size_t label) { emit(label_line(label)); }
  void branch(std::size_t label) { emit(branch_line(label, true)); }
  void branch_if(const Operand& predicate, std::size_t label, bool uniform = false);

  /// Closes the current function, and gives the label by which it is called.
  std::size_t finish_function(const std::string& header);
  /// Closes the current function as the kernel.
  Program finish_kernel();

 private:
  std::vector<Line>& output() { return in_prologue_ ? prologue_ : body_; }
  void access(Line line, Type type, const Address& address);

  Program program_;
  unsigned structure_size_;
  std::vector<Line> functions_;
  std::vector<Line> declarations_;
  std::vector<Line> prologue_;
  std::vector<Line> body_;
  std::array<unsigned, 6> register_counts_{};
  std::size_t dropped_ = 0;
  unsigned variable_count_ = 0;
  bool in_prologue_ = false;
};

}  // namespace differential

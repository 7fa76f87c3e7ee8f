#pragma once

#include <span>
#include <string_view>

#include "ptx/lower/step.hpp"

namespace gantry::ptx::lower {

void lower_instruction(Frame& frame, const syntax::Statement& statement);

/// How the instructions of one name are lowered.
struct Rule {
  std::string_view name;
  void (*lower)(Step&);
};

/// Tried first for an instruction whose last modifier is `.f32` or `.f64`.
std::span<const Rule> float_rules();
/// The same for `.f16`, `.bf16` and their pairs.
std::span<const Rule> half_rules();
std::span<const Rule> integer_rules();
std::span<const Rule> bit_rules();
std::span<const Rule> move_rules();
std::span<const Rule> comparison_rules();
std::span<const Rule> memory_rules();
std::span<const Rule> sync_rules();
std::span<const Rule> control_rules();
std::span<const Rule> texture_rules();

/// Refuses recursion, and a kernel that would be too long with its calls inlined, before any is.
void check_calls(const syntax::Module& module, const syntax::Function& kernel);

}  // namespace gantry::ptx::lower

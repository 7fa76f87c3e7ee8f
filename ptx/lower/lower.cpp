#include "ptx/lower/lower.hpp"

#include <unordered_map>

#include "ptx/limits.hpp"
#include "ptx/lower/instructions.hpp"

namespace gantry::ptx::lower {
namespace {

using Rules = std::unordered_map<std::string_view, void (*)(Step&)>;

Rules gather(std::initializer_list<std::span<const Rule>> tables) {
  Rules rules;
  for (const auto table : tables) {
    for (const Rule& rule : table) rules.emplace(rule.name, rule.lower);
  }
  return rules;
}

void lower_unguarded(Step& step) {
  static const Rules& for_floats = *new Rules(gather({float_rules()}));
  static const Rules& for_halves = *new Rules(gather({half_rules()}));
  static const Rules& for_all = *new Rules(gather({integer_rules(), bit_rules(), move_rules(), comparison_rules(),
                                                   memory_rules(), sync_rules(), control_rules(), texture_rules()}));
  const std::string_view opcode = step.statement.opcode;
  const bool floats = opcode.find(".f32") != std::string_view::npos || opcode.find(".f64") != std::string_view::npos;
  const bool halves = opcode.find("f16") != std::string_view::npos;
  const Rules& rules = halves && for_halves.contains(step.name())   ? for_halves
                       : floats && for_floats.contains(step.name()) ? for_floats
                                                                    : for_all;
  if (const auto found = rules.find(step.name()); found != rules.end()) {
    found->second(step);
    step.finish();
    return;
  }
  for (const std::string_view name : {"mma", "wmma", "wgmma", "ldmatrix", "stmatrix", "movmatrix", "tcgen05"}) {
    if (step.name() == name) unsupported(step.statement.position, "the tensor-core instruction ", opcode);
  }
  step.refuse();
}

}  // namespace

void lower_instruction(Frame& frame, const syntax::Statement& statement) {
  Step step(frame, statement);
  if (statement.guard) {
    step.builder.when(step.read(*statement.guard, predicate), [&] { lower_unguarded(step); });
  } else {
    lower_unguarded(step);
  }
}

Kernel lower_kernel(const syntax::Module& module, const Signature& signature, const Target& target,
                    const Shape& shape) {
  const syntax::Function& function = module.functions.at(signature.symbol);
  check_calls(module, function);
  Kernel kernel{.threads = shape.block[0] * shape.block[1] * shape.block[2],
                .parameter_bytes = signature.parameter_bytes};
  Builder builder(kernel);
  builder.position = function.position;
  Context context{module, target, shape, builder};
  Frame frame(context, function);
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    context.offsets[function.parameters[i]] = signature.parameters[i].offset;
    frame.bind(*function.parameters[i], nullptr);
  }
  frame.lower_body();
  builder.jump(context.exit);
  return kernel;
}

}  // namespace gantry::ptx::lower

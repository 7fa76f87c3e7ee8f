// Functions, and calls to them as LLVM writes those. A function calls only earlier ones.
#include "tests/differential/generator.hpp"

namespace differential {
namespace {

constexpr std::array<std::pair<Type, int>, 5> record_fields{{{b64, 0}, {b32, 8}, {b16, 12}, {b8, 14}, {b8, 15}}};

std::string declare(const Operand& parameter, unsigned record_size) {
  return parameter.type == b8 ? join(".param .align 8 .b8 ", parameter.text, '[', record_size, ']')
                              : join(".param ", Type{'b', parameter.type.width}, ' ', parameter.text);
}

/// In the reference, the caller's name for a parameter and the callee's are one place.
Operand renamed(Operand parameter, std::string name) {
  parameter.text = std::move(name);
  return parameter;
}

}  // namespace

void Generator::store_record(const Operand& record) {
  for (const auto& [type, offset] : record_fields) {
    code_.store({Space::call, record, offset}, type, {!frame_.is_kernel && type == b32 ? hash() : pooled(type)});
  }
}

void Generator::write_return(const Function& function) {
  const Operand& result = function.result;
  if (!result) {
    code_.store({Space::generic, frame_.values.at("pointer")}, u32, {hash()});
  } else if (result.type == b8) {
    store_record(result);
  } else if (result.type == b64) {
    code_.store({Space::call, result}, b64, {code_.op("mad.wide.u32", {hash(), 65537, pooled(b64)})});
  } else {
    code_.store({Space::call, result}, b32, {hash()});
  }
  code_.emit({"ret;", Action::ret});
}

void Generator::write_function() {
  Function function{.name = join("function_", functions_.size())};
  if (random_.chance(features_.warps ? 50 : 20)) function.level = Level::warp;
  if (features_.barriers && random_.chance(35)) function.level = features_.skew ? Level::warp : Level::block;
  const auto parameter = [&](const std::string& name, Type type) {
    Operand operand = symbol(name, address_of(Space::call, code_.reserve(Space::call, record_size)));
    operand.type = type;
    return operand;
  };
  std::vector<Type> types{b32, b32};
  for (const Type type : {b64, b8, f32, f64}) {
    if (random_.chance(35) && (features_.floats || !type.is_float())) types.push_back(type);
  }
  function.takes_pointer = features_.pointers && random_.chance(75);
  if (function.takes_pointer) types.push_back(b64);
  for (const Type type : types) {
    function.parameters.push_back(parameter(join(function.name, "_param_", function.parameters.size()), type));
  }
  if (!function.takes_pointer || random_.chance(70)) {
    function.result = parameter("func_retval0", random_.pick({b32, b32, b64, b8}));
  }

  frame_ = {.budget = random_.between(25, 60), .end_label = code_.new_label(), .repeats = 3};
  Operand record;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (types[i] == b8) {
      record = function.parameters[i];
      continue;
    }
    const bool is_pointer = function.takes_pointer && i + 1 == types.size();
    (i == 0       ? frame_.values["uniform"]
     : i == 1     ? frame_.values["hash"]
     : is_pointer ? frame_.values["pointer"]
                  : pool_slot(types[i], 0)) =
        code_.in_prologue([&] { return code_.load(types[i], {Space::call, function.parameters[i]}); });
  }
  for (const Operand& field : record ? load_record(record) : Operands()) observe(field);

  Context context{.level = function.level, .depth = 2};
  const std::size_t early = code_.new_label();
  // Lanes of a warp never part for different ret instructions, but jump to one. NVIDIA's compiler (CUDA 13.0) lets
  // such paths overwrite each other's uniform registers.
  const bool returns_twice = features_.jumps && random_.chance(50) && function.level >= Level::warp;
  if (returns_twice) code_.branch_if(condition(context, context.level, true), early);
  context.targets = {{frame_.end_label, context.level, context.mask}};
  if (returns_twice) context.targets.push_back({early, context.level, context.mask});
  fill_budget(context);
  observe(pooled(b32));
  code_.place(frame_.end_label);
  write_return(function);
  if (returns_twice) {
    code_.place(early);
    arithmetic(context);
    write_return(function);
  }
  scatter_blocks();

  std::string header = random_.pick({".func ", ".visible .func "});
  if (function.result) header += join('(', declare(function.result, record_size), ") ");
  header += function.name;
  for (std::size_t i = 0; i < types.size(); ++i)
    header += (i == 0 ? "(" : ", ") + declare(function.parameters[i], record_size);
  function.label = code_.finish_function(header + ')');
  functions_.push_back(function);
}

Operands Generator::load_record(const Operand& record) {
  Operands fields;
  for (const auto& [type, offset] : record_fields) fields.push_back(code_.load(type, {Space::call, record, offset}));
  return fields;
}

void Generator::call(const Context& context) {
  const Function function = random_.pick(functions_);
  if (context.level < function.level) return;
  // All that takes instructions of its own comes before the scope.
  Operands values{context.counter ? code_.op("add.s32", {uniform(), context.counter}) : uniform()};
  for (std::size_t i = 1; i < function.parameters.size(); ++i) {
    const bool is_pointer = function.takes_pointer && i + 1 == function.parameters.size();
    values.push_back(is_pointer ? pointer() : pooled(function.parameters[i].type));
  }

  code_.emit({"{ // callseq"});
  code_.emit({".reg .b32 temp_param_reg;"});
  Operands arguments;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Operand argument = arguments.emplace_back(renamed(function.parameters[i], join("param", i)));
    code_.emit({declare(argument, record_size) + ';'});
    if (argument.type == b8) {
      store_record(argument);
    } else {
      code_.store({Space::call, argument}, argument.type, {values[i]});
    }
  }
  const Operand result = renamed(function.result, "retval0");
  if (function.result) code_.emit({declare(result, record_size) + ';'});
  code_.emit(
      {.text = join("\tcall.uni ", function.result ? "(retval0), " : "", function.name, ", (", list(arguments), ");"),
       .action = Action::call,
       .label = function.label});
  Operands returned;
  if (function.result && result.type == b8) {
    returned = load_record(result);
  } else if (function.result) {
    returned = {code_.load(result.type, {Space::call, result})};
  }
  code_.emit({"} // callseq"});
  if (!function.result) returned = {code_.load(u32, {Space::generic, values.back()})};
  for (const Operand& value : returned) deliver(value);
}

}  // namespace differential

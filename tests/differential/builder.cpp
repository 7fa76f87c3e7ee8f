#include "tests/differential/builder.hpp"

#include <iomanip>

namespace differential {
namespace {

constexpr std::array register_types{pred, b16, b32, b64, f32, f64};
constexpr std::array<std::string_view, 6> register_prefixes{"%p", "%rs", "%r", "%rd", "%f", "%fd"};

std::string text_of(const Address& address) {
  return address.offset == 0 ? join('[', address.base.text, ']')
                             : join('[', address.base.text, '+', address.offset, ']');
}

std::string vector_suffix(const Operands& values) { return values.size() == 1 ? "" : join(".v", values.size()); }

std::string vector_text(const Operands& values) { return values.size() == 1 ? list(values) : '{' + list(values) + '}'; }

Address parameter(unsigned number, unsigned offset) {
  return {Space::parameter, symbol(join(kernel_name, "_param_", number), address_of(Space::parameter, offset))};
}

void move_to_end(std::vector<Line>& to, std::vector<Line>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
  from.clear();
}

}  // namespace

Operand immediate(Type type, Bits value) {
  Operand operand = value & type.mask();
  if (type.is_float()) {
    operand.text = join(type == f32 ? "0f" : "0d", std::hex, std::uppercase, std::setfill('0'),
                        std::setw(static_cast<int>(type.width / 4)), operand.value);
  } else if (type.kind == 'b' && value % 2 == 0) {
    operand.text = join("0x", std::hex, operand.value);
  } else if (type.kind != 'u' || type.width == 64) {
    operand.text = std::to_string(static_cast<std::int64_t>(Type{'s', type.width}.integer(value)));
  }
  operand.type = type.held_in();
  return operand;
}

Operand symbol(std::string name, Bits address) {
  Operand operand = address;
  operand.text = std::move(name);
  operand.type = b64;
  return operand;
}

Operand special(std::string_view name) {
  Operand operand = std::ranges::find(special_registers, name) - special_registers.begin();
  operand.text = name;
  operand.is_register = true;
  return operand;
}

std::string list(const Operands& operands, std::string_view separator) {
  std::string text;
  for (const Operand& operand : operands) text.append(text.empty() ? "" : separator).append(operand.text);
  return text;
}

Builder::Builder(unsigned structure_size) : structure_size_(structure_size) {
  program_.lines = {{".version 7.0"}, {".target sm_75"}, {".address_size 64"}};
  reserve(Space::parameter, structure_offset + structure_size);
  write_bits(program_.memory[index(Space::parameter)], 0, 8, address_of(Space::buffer, 0));
}

void Builder::drop_from(std::size_t line) {
  dropped_ += body_.size() - line;
  body_.resize(line);
}

unsigned Builder::reserve(Space space, std::size_t size) {
  Bytes& bytes = program_.memory[index(space)];
  const std::size_t offset = bytes.size();
  bytes.resize(offset + (size + 15) / 16 * 16);
  return static_cast<unsigned>(offset);
}

Operand Builder::variable(Space space, std::size_t size, bool local) {
  const std::string name = join(suffix(space).substr(1), '_', variable_count_++);
  const std::string declaration = join(suffix(space), " .align 16 .b8 ", name);
  if (space == Space::dynamic) {
    program_.lines.push_back({join(".extern ", declaration, "[];")});
  } else {
    (local ? declarations_ : program_.lines).push_back({join(local ? "\t" : "", declaration, '[', size, "];")});
  }
  return symbol(name, address_of(space, reserve(space, size)));
}

Operand Builder::variable(Space space, Type type, const Operands& values) {
  const std::string name = join(suffix(space).substr(1), '_', variable_count_++);
  program_.lines.push_back(
      {join(suffix(space), " .align 16 ", type, ' ', name, '[', values.size(), "] = {", list(values), "};")});
  const unsigned offset = reserve(space, values.size() * type.bytes());
  for (std::size_t i = 0; i < values.size(); ++i) {
    write_bits(program_.memory[index(space)], offset + i * type.bytes(), type.bytes(), values[i].value);
  }
  return symbol(name, address_of(space, offset));
}

Address Builder::buffer_parameter() { return parameter(0, 0); }
Address Builder::number_parameter() { return parameter(1, number_offset); }
Address Builder::structure_parameter() { return parameter(2, structure_offset); }

Operand Builder::fresh(Type type) {
  const auto kind =
      static_cast<std::size_t>(std::ranges::find(register_types, type.held_in()) - register_types.begin());
  Operand operand = program_.register_count++;
  operand.text = std::string(register_prefixes.at(kind)) + std::to_string(register_counts_.at(kind)++);
  operand.type = type.held_in();
  operand.is_register = true;
  return operand;
}

Line& Builder::emit(Line line) {
  if (line.label == 0) line.text.insert(0, "\t");
  return output().emplace_back(std::move(line));
}

void Builder::guard(const Operand& predicate) {
  Line& line = output().back();
  line.guard = predicate;
  line.text.insert(1, '@' + predicate.text + ' ');
}

void Builder::compute(const Form& form, const Operands& results, const Operands& operands) {
  std::string text;
  for (std::size_t i = 0; i < form.pattern.size(); ++i) {
    if (form.pattern[i] != '$') {
      text += form.pattern[i];
      continue;
    }
    const auto number = static_cast<std::size_t>(form.pattern[++i] - '0');
    text += number < results.size() ? results[number].text : operands.at(number - results.size()).text;
  }
  emit({text + ';', Action::compute, results, operands}).form = &form;
}

void Builder::set(const Operand& result, const std::string& form, const Operands& operands) {
  compute(find_form(form), {result}, operands);
}

Operand Builder::op(const std::string& form, const Operands& operands) {
  Operand result = fresh(find_form(form).results[0]);
  set(result, form, operands);
  return result;
}

Operand Builder::copy(const std::string& opcode, const Operand& from) {
  Operand result = fresh(from.type);
  emit({join(opcode, ' ', list({result, from}), ';'), Action::copy, {result}, {from}});
  return result;
}

void Builder::access(Line line, Type type, const Address& address) {
  line.operands.insert(line.operands.begin(), address.base);
  line.space = address.space;
  line.type = type;
  line.offset = address.offset;
  emit(std::move(line));
}

void Builder::load(const Operands& results, Type type, const Address& from, std::string_view before,
                   std::string_view after) {
  const std::string opcode = join("ld", before, suffix(from.space), after, vector_suffix(results), type);
  access({join(opcode, ' ', vector_text(results), ", ", text_of(from), ';'), Action::load, results}, type, from);
}

Operand Builder::load(Type type, const Address& from) {
  Operand result = fresh(type);
  load({result}, type, from);
  return result;
}

void Builder::store(const Address& to, Type type, const Operands& values, std::string_view before) {
  const std::string opcode = join("st", before, suffix(to.space), vector_suffix(values), type);
  access({join(opcode, ' ', text_of(to), ", ", vector_text(values), ';'), Action::store, {}, values}, type, to);
}

void Builder::atomic(const Operands& results, const Form& form, const Address& at, const Operands& operands,
                     std::string_view scope) {
  const std::string opcode = join(results.empty() ? "red" : "atom", scope, suffix(at.space), '.', form.name);
  Line line{join(opcode, ' ', list(results), results.empty() ? "" : ", ", text_of(at), ", ", list(operands), ';'),
            Action::atomic, results, operands};
  line.form = &form;
  access(std::move(line), form.results[0], at);
}

Line Builder::label_line(std::size_t label) { return {.text = join("$L_", label, ':'), .label = label}; }

Line Builder::branch_line(std::size_t label, bool uniform) {
  return {.text = join("\tbra", uniform ? ".uni" : "", " $L_", label, ';'), .action = Action::branch, .label = label};
}

void Builder::branch_if(const Operand& predicate, std::size_t label, bool uniform) {
  emit(branch_line(label, uniform));
  guard(predicate);
}

std::size_t Builder::finish_function(const std::string& header) {
  const std::size_t label = new_label();
  functions_.push_back({header});
  functions_.push_back({.text = "{", .label = label});
  for (std::size_t i = 0; i < register_types.size(); ++i) {
    const unsigned count = std::exchange(register_counts_[i], 0);
    if (count != 0)
      functions_.push_back({join("\t.reg ", register_types[i], ' ', register_prefixes[i], '<', count, ">;")});
  }
  for (std::vector<Line>* part : {&declarations_, &prologue_, &body_}) move_to_end(functions_, *part);
  functions_.push_back({"}"});
  dropped_ = 0;
  return label;
}

Program Builder::finish_kernel() {
  program_.entry_label =
      finish_function(join(".visible .entry ", kernel_name, "(.param .u64 ", buffer_parameter().base.text,
                           ", .param .u32 ", number_parameter().base.text, ", .param .align 16 .b8 ",
                           structure_parameter().base.text, '[', structure_size_, "])"));
  move_to_end(program_.lines, functions_);
  return std::move(program_);
}

}  // namespace differential

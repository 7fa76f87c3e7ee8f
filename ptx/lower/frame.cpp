#include "ptx/lower/frame.hpp"

#include <algorithm>
#include <charconv>

#include "ptx/limits.hpp"
#include "ptx/lower/instructions.hpp"

namespace gantry::ptx::lower {
namespace {

/// "%r12" may be 12 of the run "%r", or 2 of the run "%r1".
std::optional<Frame::Named> in_runs(const syntax::Names& runs, std::string_view name) {
  constexpr std::size_t most_digits = 19;
  const std::size_t digits = std::min(name.size() - name.find_last_not_of("0123456789") - 1, most_digits);
  for (std::size_t stem = name.size() - digits; stem < name.size(); ++stem) {
    const auto found = runs.find(name.substr(0, stem));
    std::uint64_t number = 0;
    std::from_chars(name.data() + stem, name.data() + name.size(), number);
    if (found != runs.end() && number < found->second->run) return Frame::Named{found->second, number};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Frame::Named> Frame::look_up(const syntax::Scope& scope, std::string_view name) {
  if (name.size() > 2 && name[name.size() - 2] == '.') {
    const std::size_t lane = std::string_view("xyzwrgba").find(name.back());
    name.remove_suffix(2);
    auto vector = name.find('.') == std::string_view::npos ? look_up(scope, name) : std::nullopt;
    if (!vector || lane == std::string_view::npos || lane % 4 >= vector->declaration->lanes) return std::nullopt;
    vector->lane = lane % 4;
    return vector;
  }
  for (const syntax::Scope* around = &scope; around != nullptr; around = around->outer) {
    if (const auto found = around->names.find(name); found != around->names.end()) return Named{found->second};
    if (const auto named = in_runs(around->runs, name)) return named;
  }
  return std::nullopt;
}

Term Frame::register_of(const Named& named) {
  Builder& builder = context.builder;
  const Scalar scalar = named.declaration->type;
  if (scalar.bits > 64) unsupported(builder.position, "a register of ", scalar.bits, " bits");
  const auto [entry, added] = registers_.try_emplace({named.declaration, named.number, named.lane.value_or(0)});
  if (added) entry->second = builder.new_register(type_of(scalar));
  return builder.term(entry->second);
}

BlockId Frame::label(const syntax::Scope& scope, std::string_view name) {
  const auto named = look_up(scope, name);
  if (!named || named->declaration->storage != Storage::label)
    malformed(context.builder.position, '\'', name, "' is not a label");
  const auto [entry, added] = labels_.try_emplace(named->declaration);
  if (added) entry->second = context.builder.new_block();
  return entry->second;
}

std::uint64_t Frame::place(const Declaration& variable, std::uint64_t& used, std::uint64_t limit, const char* what) {
  const auto [entry, added] = context.offsets.try_emplace(&variable, round_up(used, variable.alignment));
  if (added) used = entry->second + variable.bytes;
  check_limit(context.builder.position, used, limit, what);
  return entry->second;
}

Address Frame::address_of(const Declaration& variable) {
  Builder& builder = context.builder;
  Kernel& kernel = builder.kernel();
  const auto at = [&](std::uint64_t offset, Space space) {
    return Address{builder.constant(Type::i64, offset), space};
  };
  switch (variable.storage) {
    case Storage::global:
    case Storage::constant:
      if (!variable.obstacle.empty()) unsupported(builder.position, variable.obstacle);
      return {builder.builtin(Builtin::variables, Type::i64) + variable.offset, Space::global};
    case Storage::shared:
      if (!variable.external)
        return at(place(variable, kernel.shared_bytes, limits::shared_bytes, "bytes of shared memory"), Space::shared);
      kernel.dynamic_shared_alignment = std::max(kernel.dynamic_shared_alignment, variable.alignment);
      return {builder.builtin(Builtin::dynamic_shared, Type::i64), Space::shared};
    case Storage::parameter:
      if (words_of(variable))
        unsupported(builder.position, "the address of '", variable.name, "', the parameter of a call");
      if (function.is_kernel) return at(context.offsets.at(&variable), Space::parameter);
      [[fallthrough]];
    case Storage::local:
      return at(place(variable, kernel.local_bytes, limits::local_bytes, "bytes of local memory"), Space::local);
    default:
      malformed(builder.position, '\'', variable.name, "' has no address");
  }
}

std::shared_ptr<Words> Frame::words_of(const Declaration& parameter) {
  const auto [entry, added] = parameters_.try_emplace(&parameter);
  if (added) entry->second = std::make_shared<Words>();
  return entry->second;
}

void Frame::lower_body() {
  Builder& builder = context.builder;
  if (!function.obstacle.empty()) unsupported(function.position, "the directive ", function.obstacle);
  for (const syntax::Statement& statement : function.body) {
    if (statement.label == nullptr) {
      builder.position = statement.position;
      lower_instruction(*this, statement);
      continue;
    }
    const BlockId next = label(*statement.scope, statement.label->name);
    builder.jump(next);
    builder.enter(next);
  }
  builder.jump(end);
  builder.enter(end);
}

}  // namespace gantry::ptx::lower

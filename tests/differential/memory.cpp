// Loads, stores and generic pointers. A thread writes only areas of its own, so none of these can race.
#include "tests/differential/generator.hpp"

namespace differential {

/// A part of the buffer with random contents.
Operand Generator::in_buffer(unsigned size) {
  const unsigned offset = code_.reserve(Space::buffer, size);
  Bytes& bytes = code_.program().memory[index(Space::buffer)];
  for (std::size_t i = offset; i < bytes.size(); i += 8) write_bits(bytes, i, 8, random_.bits());
  return code_.op("add.s64", {buffer(), offset});
}

/// This thread's part of a new array. What would start undefined is given a value.
Area Generator::own_part(Space space, unsigned size) {
  const bool global = space == Space::buffer || space == Space::global;
  const unsigned threads = code_.program().block.size() * (global ? code_.program().grid.size() : 1);
  Area part{.space = space, .size = size};
  if (space == Space::buffer) {
    part.base = in_buffer(threads * size);
  } else if (space == Space::local) {
    part.named = {space, code_.variable(space, size, true)};
    part.base = code_.op("mov.u64", {part.named.base});
  } else {
    const Operand name =
        code_.variable(space, std::size_t{threads} * size, space == Space::shared && random_.chance(50));
    part.base = code_.op(!global && random_.chance(25) ? "mov.u32" : "mov.u64", {name});
  }
  if (space != Space::local) part.base = advance(part.base, global ? thread_in_grid() : thread_in_block(), size);
  const Type type{'u', std::min(size, 8U) * 8};
  for (unsigned offset = 0; !global && offset < size; offset += 16) {
    Operands values{pooled(type)};
    if (size > 8) values.push_back(pooled(type));
    code_.store({space, part.base, static_cast<int>(offset)}, type, values);
  }
  return part;
}

Area Generator::initialized_area(Space space) {
  constexpr unsigned size = 64;
  const Type type = random_.pick({b8, b8, u16, s32, u64, f32, f64});
  Operands values;
  for (unsigned i = 0; i < size / type.bytes(); ++i) {
    const Bits value = type.is_float() ? type.encode(random_.below(1000) / 8.0L - 50) : draw(random_, type);
    values.push_back(immediate(type == b8 ? u8 : type, value));
  }
  const Operand name = code_.variable(space, type, values);
  if (space == Space::global && features_.pointers && random_.chance(50)) {
    const Operand holder = code_.variable(space, u64, {symbol("generic(" + name.text + ')', name.value)});
    return {Space::generic, code_.load(u64, {space, holder}), size, false, {space, name}};
  }
  return {space, code_.op("mov.u64", {name}), size, false, {space, name}};
}

Area Generator::make_area(AreaKind kind) {
  switch (kind) {
    case AreaKind::local:
      return own_part(Space::local, random_.pick({area_size, 2 * area_size}));
    case AreaKind::buffer:
      return own_part(Space::buffer, area_size);
    case AreaKind::variable:
      return own_part(Space::global, area_size);
    case AreaKind::shared:
      return own_part(Space::shared, area_size);
    case AreaKind::dynamic:
      return own_part(Space::dynamic, area_size);
    // Neighbouring threads write parts of one word.
    case AreaKind::packed_buffer:
      return own_part(Space::buffer, random_.between(1, 2));
    case AreaKind::packed_shared:
      return own_part(Space::shared, random_.between(1, 2));
    case AreaKind::table:
      return {Space::buffer, code_.op("add.s64", {buffer(), table_offset_}), table_size, false};
    case AreaKind::constants:
      return initialized_area(Space::constant);
    case AreaKind::initialized:
      return initialized_area(Space::global);
    case AreaKind::structure:
      break;
  }
  const auto whole = static_cast<unsigned>(code_.program().memory[index(Space::parameter)].size()) - structure_offset;
  Address named = Builder::structure_parameter();
  const unsigned size = std::bit_floor(whole);
  named.offset = random_.chance(70) ? static_cast<int>(whole - size) : 0;
  const Operand start = code_.op("mov.b64", {named.base});
  return {Space::parameter, code_.op("add.s64", {start, named.offset}), size, false, named};
}

Area Generator::area(AreaKind kind) {
  if (const auto found = frame_.areas.find(kind); found != frame_.areas.end()) return found->second;
  return frame_.areas[kind] = code_.in_prologue([&] { return make_area(kind); });
}

Operand Generator::generic(const Area& of) {
  if (of.space == Space::generic) return of.base;
  return code_.copy(join("cvta", suffix(of.space), ".u64"),
                    of.base.type == b32 ? code_.op("cvt.u64.u32", {of.base}) : of.base);
}

Operand Generator::new_pointer() {
  using enum AreaKind;
  if (frame_.is_kernel) return generic(area(random_.pick({local, local, buffer, variable, shared, dynamic})));
  const auto given = frame_.values.find("pointer");
  return given != frame_.values.end() && random_.chance(75) ? given->second : generic(area(local));
}

/// One of two registers that change as the thread goes, each a generic pointer to an area of `area_size`.
Operand Generator::pointer() {
  return once(join("pointer ", random_.below(2)), [&] { return code_.op("mov.u64", {new_pointer()}); });
}

Area Generator::any_area() {
  using enum AreaKind;
  if (features_.pointers && (!features_.memory || random_.chance(35))) {
    if (random_.chance(90)) return {Space::generic, pointer(), area_size};
    const Operand fixed = generic(area(random_.pick({constants, initialized})));
    return {Space::generic, code_.op("selp.b64", {fixed, pointer(), pooled(pred)}), area_size, false};
  }
  if (!frame_.is_kernel) return area(random_.pick({local, local, packed_shared, constants, initialized}));
  // Going back to an area makes loads see stores, and keeps the prologue short.
  if (!frame_.areas.empty() && random_.chance(45)) {
    return std::next(frame_.areas.begin(), random_.below(frame_.areas.size()))->second;
  }
  return area(static_cast<AreaKind>(random_.below(static_cast<unsigned>(structure) + 1)));
}

Address Generator::address_in(const Area& within, unsigned size) {
  const unsigned places = within.size / size;
  if (places == 1 || random_.chance(40)) {
    Address address = within.named.base && random_.chance(60) ? within.named : Address{within.space, within.base};
    address.offset += static_cast<int>(random_.below(places) * size);
    return address;
  }
  const Operand element = advance(within.base, code_.op("and.b32", {pooled(b32), places - 1}), size);
  if (random_.chance(85)) return {within.space, element};
  return {within.space, code_.op(join("add.s", element.type.width), {element, 48}), -48};
}

void Generator::load_or_store(const Context&) {
  const Area within = any_area();
  Type type;
  unsigned count = 0;
  do {
    type = random_.pick({u8, s8, b8, u16, s16, u32, u32, s32, b32, u64, b64, f32, f64});
    count = random_.pick({1U, 1U, 1U, 2U, 4U});
  } while (type.bytes() * count > std::min(within.size, 16U) ||
           (type.is_float() && !(features_.floats && within.writable)));
  const Address address = address_in(within, type.bytes() * count);
  const bool shareable = within.writable && within.space != Space::local && within.space != Space::generic;
  const std::string_view order = shareable && random_.chance(15) ? ".volatile" : "";
  // A register may be wider than the type: a store cuts it, and a load extends.
  Type held = type.held_in();
  if (type.kind != 'b' && !type.is_float() && count == 1)
    held.width = std::max(held.width, random_.pick({16U, 32U, 64U}));

  // A float is loaded only where one was just stored, since other bits might be a NaN.
  if (type.is_float() || (within.writable && random_.chance(50))) {
    Operands values;
    for (unsigned i = 0; i < count; ++i) values.push_back(operand_for(held, count == 1 && held.width == type.width));
    code_.store(address, type, values, order);
    if (!type.is_float()) maybe_guard();
    if (!type.is_float() && random_.chance(70)) return;
  }
  const bool cached = within.space == Space::buffer && !within.writable && random_.chance(60);
  if (count == 1 && random_.chance(35)) {
    const Operand result = pooled(held);
    code_.load({result}, type, address, order, cached ? ".nc" : "");
    maybe_guard();
    observe(result);
    return;
  }
  Operands results;
  for (unsigned i = 0; i < count; ++i) results.push_back(code_.fresh(held));
  code_.load(results, type, address, order, cached ? ".nc" : "");
  for (const Operand& result : results) deliver(result);
}

void Generator::move_pointer(const Context&) {
  const Operand moved = pointer();
  const unsigned choice = random_.below(10);
  if (choice < 3) {
    code_.set(moved, "selp.b64", {new_pointer(), new_pointer(), pooled(pred)});
  } else if (choice < 5) {
    code_.set(moved, "mov.u64", {new_pointer()});
    maybe_guard();
  } else if (choice < 6) {
    const Operand result = code_.fresh(pred);
    const Space space = random_.pick({Space::global, Space::shared, Space::local});
    code_.emit({join("isspacep", suffix(space), ' ', list({result, moved}), ';'), Action::in_space, {result}, {moved}})
        .space = space;
    deliver(result);
  } else {
    // Through a cell that holds nothing but pointers, and is no part of the result.
    const Space space = frame_.is_kernel ? random_.pick({Space::local, Space::shared, Space::global}) : Space::local;
    const Address cell{space, once(join("cell", suffix(space)), [&] {
                         Operand base = own_part(space, 8).base;
                         code_.store({space, base}, u64, {new_pointer()});
                         return base;
                       })};
    const Operand old = code_.load(u64, cell);
    code_.store(cell, u64, {moved});
    maybe_guard();
    code_.set(moved, "mov.u64", {old});
  }
}

void Generator::fence(const Context&) {
  code_.emit({random_.pick({"membar.cta;", "membar.gl;", "membar.sys;", "fence.acq_rel.gpu;", "fence.sc.cta;"})});
}

}  // namespace differential

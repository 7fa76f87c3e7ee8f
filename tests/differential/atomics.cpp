// Atomics. On a thread's own cell any may be used and its result seen. A cell that threads share, a tally, takes one
// operation whose order does not matter, and is read only at the end.
#include "tests/differential/generator.hpp"

namespace differential {
namespace {

constexpr unsigned cells_in_tally = 2;
constexpr Bits wrap_limit = 37;

const std::vector<Form>& atomic_forms() {
  static const std::vector<Form> forms = [] {
    Table table;
    for (const char* name :
         {"add.u32", "add.s32", "add.u64", "add.f32", "add.f64", "min.u32", "min.s32", "min.u64", "min.s64", "max.u32",
          "max.s32", "max.u64", "max.s64", "and.b32", "and.b64", "or.b32", "or.b64", "xor.b32", "xor.b64"}) {
      table.add(find_form(name));
    }
    table.add("inc.u32", u32, {u32, u32}, [](const Values& v) { return v[0] >= v[1] ? 0 : v[0] + 1; });
    table.add("dec.u32", u32, {u32, u32}, [](const Values& v) { return v[0] == 0 || v[0] > v[1] ? v[1] : v[0] - 1; });
    for (const Type t : {b32, b64}) {
      table.add(join("exch", t), t, {t, t}, [](const Values& v) { return v[1]; });
      table.add(join("cas", t), t, {t, t, t}, [](const Values& v) { return v[0] == v[1] ? v[2] : v[0]; });
    }
    return std::move(table.rows);
  }();
  return forms;
}

bool commutes(const Form& form) { return !form.name.starts_with("exch") && !form.name.starts_with("cas"); }

bool wraps(const Form& form) { return form.name == "inc.u32" || form.name == "dec.u32"; }

}  // namespace

const Form& Generator::atomic_form(bool commuting) {
  while (true) {
    // The additions of floats, the two that are most often emulated, get a larger share.
    const Form& form =
        atomic_forms()[random_.chance(15) ? random_.between(3, 4) : random_.below(atomic_forms().size())];
    if ((features_.floats || !form.results[0].is_float()) && (!commuting || commutes(form))) return form;
  }
}

/// A float is a small whole number, so that every sum is exact.
Operand Generator::atomic_operand(const Form& form) {
  const Type type = form.results[0];
  if (!type.is_float()) return operand_for(type, true);
  return code_.op(join("cvt.rn", type, s32), {code_.op("shr.s32", {pooled(b32), 27})});
}

void Generator::emit_atomic(const Operands& results, const Form& form, const Address& at, const Operands& operands) {
  code_.atomic(results, form, at, operands, random_.chance(75) ? "" : random_.pick({".relaxed.gpu", ".sys", ".gpu"}));
}

void Generator::private_atomic(const Context&) {
  const Form& form = atomic_form(false);
  const Type type = form.results[0];
  const auto pick = [&] { return area(random_.pick({AreaKind::buffer, AreaKind::shared, AreaKind::dynamic})); };
  Area within = pick();
  if (features_.pointers && random_.chance(40)) {
    within = {Space::generic, code_.op("selp.b64", {generic(within), generic(pick()), pooled(pred)}), area_size};
  }
  const Address address = address_in(within, type.bytes());
  if (type.is_float()) code_.store(address, type, {atomic_operand(form)});
  Operands operands{atomic_operand(form)};
  if (form.name.starts_with("cas")) {
    const Operand expected = code_.op(join("selp", type), {code_.load(type, address), pooled(type), pooled(pred)});
    operands.insert(operands.begin(), expected);
  }
  const Operand old = code_.fresh(type);
  emit_atomic({old}, form, address, operands);
  deliver(old);
  if (random_.chance(60)) observe(code_.load(type, address));
}

Operand Generator::tally(const Form& form, Space space) {
  return once(join("tally ", form.name, suffix(space)), [&] {
    const Type type = form.results[0];
    const Bits start = type.is_float() ? type.encode(3) : wraps(form) ? 5 : draw(random_, type);
    if (space == Space::buffer) {
      const unsigned offset = code_.reserve(space, std::size_t{cells_in_tally} * 8);
      for (unsigned i = 0; i < cells_in_tally; ++i)
        write_bits(code_.program().memory[index(space)], offset + i * 8, 8, start);
      return code_.op("add.s64", {buffer(), offset});
    }
    const Operand name = code_.variable(space, std::size_t{cells_in_tally} * 8);
    const Operand first = code_.op("setp.eq.u32", {thread_in_block(), 0});
    for (int i = 0; i < static_cast<int>(cells_in_tally); ++i) {
      code_.store({space, name, i * 8}, type, {immediate(type, start)});
      code_.guard(first);
      shared_tallies_.emplace_back(Address{space, name, i * 8}, type);
    }
    prologue_needs_barrier_ = true;
    return code_.op("mov.u64", {name});
  });
}

void Generator::contended_atomic(const Context&) {
  const Form& form = atomic_form(true);
  // With skew, no barrier is sure to come after every warp's last statement.
  const Space space = features_.barriers && !features_.skew && random_.chance(60) ? Space::shared : Space::buffer;
  Area within{space, tally(form, space)};
  if (features_.pointers && random_.chance(40)) {
    const Operand global = generic({Space::buffer, tally(form, Space::buffer)});
    within = {Space::generic, code_.op("selp.b64", {generic(within), global, pooled(pred)})};
  }
  const Operand cell = advance(within.base, code_.op("and.b32", {pooled(b32), cells_in_tally - 1}), 8);
  const Operand value = wraps(form) ? wrap_limit : atomic_operand(form);
  const Operands results = random_.chance(50) ? Operands() : Operands{code_.fresh(form.results[0])};
  emit_atomic(results, form, {within.space, cell}, {value});
  maybe_guard();
}

void Generator::read_shared_tallies() {
  if (shared_tallies_.empty()) return;
  barrier_instruction();
  for (const auto& [address, type] : shared_tallies_) observe(code_.load(type, address));
}

}  // namespace differential

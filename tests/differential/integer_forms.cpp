#include "tests/differential/forms.hpp"

namespace differential {
namespace {

Bits cut(Integer value) { return static_cast<Bits>(value); }

bool bit(Bits value, Bits index) { return (value >> index & 1) != 0; }

/// The product's bits from `shift` up. Unsigned, since two u64 would overflow `Integer`.
Bits product(Type type, Bits a, Bits b, unsigned shift) {
  __extension__ using Unsigned = unsigned __int128;
  return static_cast<Bits>(static_cast<Unsigned>(type.integer(a)) * static_cast<Unsigned>(type.integer(b)) >> shift);
}

/// The rows for one part of a product, without an addend and with one.
void add_product(Table& table, const std::string& suffix, Type type, Type result, Type factor, unsigned shift) {
  table.add(join("mul", suffix, type), result, {type, type},
            [=](const Values& v) { return product(factor, v[0], v[1], shift); });
  table.add(join("mad", suffix, type), result, {type, type, result},
            [=](const Values& v) { return product(factor, v[0], v[1], shift) + v[2]; });
}

void add_arithmetic(Table& table, Type t) {
  table.add(join("add", t), t, {t, t}, [](const Values& v) { return v[0] + v[1]; });
  table.add(join("sub", t), t, {t, t}, [](const Values& v) { return v[0] - v[1]; });
  add_product(table, ".lo", t, t, t, 0);
  add_product(table, ".hi", t, t, t, t.width);
  if (t.width < 64) add_product(table, ".wide", t, {t.kind, t.width * 2}, t, 0);
  if (t.width == 32) {
    add_product(table, "24.lo", t, t, {t.kind, 24}, 0);
    add_product(table, "24.hi", t, t, {t.kind, 24}, 16);
  }
  table.add(join("sad", t), t, {t, t, t},
            [=](const Values& v) { return v[2] + (t.integer(v[0]) < t.integer(v[1]) ? v[1] - v[0] : v[0] - v[1]); });
  table.add(join("div", t), t, {t, {t, Role::divisor}},
            [=](const Values& v) { return cut(t.integer(v[0]) / t.integer(v[1])); });
  table.add(join("rem", t), t, {t, {t, Role::divisor}},
            [=](const Values& v) { return cut(t.integer(v[0]) % t.integer(v[1])); });
  table.add(join("min", t), t, {t, t},
            [=](const Values& v) { return t.integer(v[0]) < t.integer(v[1]) ? v[0] : v[1]; });
  table.add(join("max", t), t, {t, t},
            [=](const Values& v) { return t.integer(v[0]) > t.integer(v[1]) ? v[0] : v[1]; });
  if (!t.is_signed()) return;
  table.add(join("abs", t), t, {t}, [=](const Values& v) { return t.integer(v[0]) < 0 ? -v[0] : v[0]; });
  table.add(join("neg", t), t, {t}, [](const Values& v) { return -v[0]; });
}

void add_saturating(Table& table) {
  const auto sum = [](Bits a, Bits b) { return s32.saturate(s32.integer(a) + s32.integer(b)); };
  table.add("add.sat.s32", s32, {s32, s32}, [=](const Values& v) { return sum(v[0], v[1]); });
  table.add("sub.sat.s32", s32, {s32, s32},
            [](const Values& v) { return s32.saturate(s32.integer(v[0]) - s32.integer(v[1])); });
  table.add("mad.hi.sat.s32", s32, {s32, s32, s32},
            [=](const Values& v) { return sum(product(s32, v[0], v[1], 32), v[2]); });
  table.add("mad24.hi.sat.s32", s32, {s32, s32, s32},
            [=](const Values& v) { return sum(product({'s', 24}, v[0], v[1], 16), v[2]); });
}

/// Adds or subtracts numbers of three words each.
Values ripple(Type type, const Values& a, const Values& b, int sign) {
  Values words;
  Integer carry = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const Integer sum = carry + (a[i] & type.mask()) + sign * Integer{b[i] & type.mask()};
    words[i] = cut(sum);
    carry = sum >> type.width;
  }
  return words;
}

/// The flag cannot be read or set by itself, so each row is a whole chain.
void add_carries(Table& table, Type t) {
  for (const int sign : {1, -1}) {
    const std::string op = sign > 0 ? "add" : "sub";
    table.add({join(op, ".cc", t),
               {t, t, t},
               {t, t, t, t, t, t},
               [=](const Values& v) { return ripple(t, {v[0], v[2], v[4]}, {v[1], v[3], v[5]}, sign); },
               join(op, ".cc", t, " $0, $3, $4; ", op, "c.cc", t, " $1, $5, $6; ", op, "c", t, " $2, $7, $8")});
  }
  for (const unsigned shift : {0U, t.width}) {
    const std::string first = shift == 0 ? ".lo" : ".hi";
    const std::string second = shift == 0 ? ".hi" : ".lo";
    table.add({join("mad", first, ".cc", t),
               {t, t, t},
               {t, t, t, t, t},
               [=](const Values& v) {
                 const Values products{product(t, v[0], v[1], shift), product(t, v[0], v[1], t.width - shift),
                                       product(t, v[0], v[2], shift)};
                 return ripple(t, products, {v[2], v[3], v[4]}, 1);
               },
               join("mad", first, ".cc", t, " $0, $3, $4, $5; madc", second, ".cc", t, " $1, $3, $4, $6; madc", first,
                    t, " $2, $3, $5, $7")});
  }
}

void add_logic(Table& table, Type t) {
  table.add(join("and", t), t, {t, t}, [](const Values& v) { return v[0] & v[1]; });
  table.add(join("or", t), t, {t, t}, [](const Values& v) { return v[0] | v[1]; });
  table.add(join("xor", t), t, {t, t}, [](const Values& v) { return v[0] ^ v[1]; });
  table.add(join("not", t), t, {t}, [](const Values& v) { return ~v[0]; });
  if (t == pred) return;
  table.add(join("cnot", t), t, {t}, [](const Values& v) { return v[0] == 0; });
  table.add(join("shl", t), t, {t, {u32, Role::count}},
            [=](const Values& v) { return v[1] >= t.width ? 0 : v[0] << v[1]; });
  for (const char kind : {'b', 'u', 's'}) {
    const Type type{kind, t.width};
    table.add(join("shr", type), type, {type, {u32, Role::count}},
              [=](const Values& v) { return cut(type.integer(v[0]) >> std::min<Bits>(v[1], type.width)); });
  }
}

void add_lookups_and_funnels(Table& table) {
  for (const unsigned truth : {0x00U, 0x01U, 0x1aU, 0x2dU, 0x40U, 0x80U, 0x96U, 0xb4U, 0xcaU, 0xe8U, 0xfeU, 0xffU}) {
    const auto look_up = [=](const Values& v) {
      Bits result = 0;
      for (unsigned i = 0; i < 32; ++i) {
        result |= Bits{bit(truth, (v[0] >> i & 1) * 4 + (v[1] >> i & 1) * 2 + (v[2] >> i & 1))} << i;
      }
      return result;
    };
    table.add({join("lop3.b32 ", truth), {b32}, {b32, b32, b32}, look_up, join("lop3.b32 $0, $1, $2, $3, ", truth)});
  }
  for (const bool left : {true, false}) {
    for (const bool clamp : {true, false}) {
      table.add(join("shf", left ? ".l" : ".r", clamp ? ".clamp" : ".wrap", b32), b32, {b32, b32, {u32, Role::count}},
                [=](const Values& v) {
                  const Bits count = clamp ? std::min<Bits>(v[2], 32) : v[2] & 31;
                  const Bits both = v[1] << 32 | v[0];
                  return left ? both << count >> 32 : both >> count;
                });
    }
  }
}

void add_bit_counts(Table& table, Type t) {
  table.add(join("popc", t), u32, {t}, [](const Values& v) { return cut(std::popcount(v[0])); });
  table.add(join("clz", t), u32, {t}, [=](const Values& v) { return cut(std::countl_zero(v[0])) + t.width - 64; });
  table.add(join("brev", t), t, {t}, [=](const Values& v) {
    Bits result = 0;
    for (unsigned i = 0; i < t.width; ++i) result = result << 1 | (v[0] >> i & 1);
    return result;
  });
  table.add(join("bfi", t), t, {t, t, {u32, Role::position}, {u32, Role::position}}, [=](const Values& v) {
    Bits result = v[1];
    for (Bits i = 0; i < v[3] && v[2] + i < t.width; ++i) {
      result = (result & ~(Bits{1} << (v[2] + i))) | (v[0] >> i & 1) << (v[2] + i);
    }
    return result;
  });
}

void add_bit_fields(Table& table, Type t) {
  for (const bool shift : {false, true}) {
    table.add(join("bfind", shift ? ".shiftamt" : "", t), u32, {t}, [=](const Values& v) {
      const Bits value = t.integer(v[0]) < 0 ? ~v[0] & t.mask() : v[0];
      const Bits found = cut(63 - std::countl_zero(value));
      return shift && value != 0 ? t.width - 1 - found : found;
    });
  }
  table.add(join("bfe", t), t, {t, {u32, Role::position}, {u32, Role::position}}, [=](const Values& v) {
    const bool fill = t.is_signed() && v[2] != 0 && bit(v[0], std::min<Bits>(v[1] + v[2], t.width) - 1);
    Bits result = 0;
    for (Bits i = 0; i < t.width; ++i) result |= Bits{i < v[2] && v[1] + i < t.width ? bit(v[0], v[1] + i) : fill} << i;
    return result;
  });
}

Bits permute(Bits low, Bits high, Bits selectors) {
  Bits result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const Bits selector = selectors >> 4 * i;
    const Bits byte = (high << 32 | low) >> 8 * (selector & 7) & 255;
    result |= (bit(selector, 3) ? (byte >> 7) * 255 : byte) << 8 * i;
  }
  return result;
}

void add_permutes(Table& table) {
  struct Mode {
    const char* name;
    std::array<Bits, 4> selectors;
  };
  table.add("prmt.b32", b32, {b32, b32, b32}, [](const Values& v) { return permute(v[0], v[1], v[2]); });
  for (const Mode mode :
       {Mode{"f4e", {0x3210, 0x4321, 0x5432, 0x6543}}, Mode{"b4e", {0x5670, 0x6701, 0x7012, 0x0123}},
        Mode{"rc8", {0x0000, 0x1111, 0x2222, 0x3333}}, Mode{"ecl", {0x3210, 0x3211, 0x3222, 0x3333}},
        Mode{"ecr", {0x0000, 0x1110, 0x2210, 0x3210}}, Mode{"rc16", {0x1010, 0x3232, 0x1010, 0x3232}}}) {
    table.add(join("prmt.b32.", mode.name), b32, {b32, b32, b32},
              [=](const Values& v) { return permute(v[0], v[1], mode.selectors[v[2] & 3]); });
  }
}

void add_dot_products(Table& table, Type a, Type b) {
  const Type sum = a.is_signed() || b.is_signed() ? s32 : u32;
  const auto add = [&](const char* name, unsigned width, unsigned first_byte) {
    table.add(join(name, a, b), sum, {a, b, sum}, [=](const Values& v) {
      Integer result = v[2];
      for (unsigned i = 0; i < 32 / width; ++i) {
        result +=
            Type{a.kind, width}.integer(v[0] >> width * i) * Type{b.kind, 8}.integer(v[1] >> 8 * (first_byte + i));
      }
      return cut(result);
    });
  };
  add("dp4a", 8, 0);
  add("dp2a.lo", 16, 0);
  add("dp2a.hi", 16, 2);
}

void add_moves(Table& table) {
  const auto same = [](const Values& v) { return v[0]; };
  for (const Type t : {pred, b16, b32, b64, u16, u32, u64, s16, s32, s64, f32, f64}) {
    table.add(join("mov", t), t, {t}, same).may_flush = false;
  }
  for (const Type real : {f32, f64}) {
    const Type t{'b', real.width};
    const Type half{'b', real.width / 2};
    table.add({join("mov", t, " from float"), {t}, {real}, same, join("mov", t, " $0, $1")}).may_flush = false;
    Form& to_float = table.add({join("mov", t, " to float"), {real}, {t}, same, join("mov", t, " $0, $1")});
    to_float.may_flush = to_float.in_kernels = false;
    table.add({join("mov", t, " pack"),
               {t},
               {half, half},
               [=](const Values& v) { return v[1] << half.width | v[0]; },
               join("mov", t, " $0, {$1, $2}")});
    table.add({join("mov", t, " unpack"),
               {half, half},
               {t},
               [=](const Values& v) { return Values(v[0], v[0] >> half.width); },
               join("mov", t, " {$0, $1}, $2")});
  }
  table.add({"mov.b64 pack four",
             {b64},
             {b16, b16, b16, b16},
             [](const Values& v) { return v[3] << 48 | v[2] << 32 | v[1] << 16 | v[0]; },
             "mov.b64 $0, {$1, $2, $3, $4}"});
  table.add({"mov.b64 unpack three of four",
             {b16, b16, b16},
             {b64},
             [](const Values& v) { return Values(v[0], v[0] >> 32, v[0] >> 48); },
             "mov.b64 {$0, _, $1, $2}, $3"});
}

void add_conversions(Table& table, Type to, Type from) {
  const auto convert = [=](const Values& v) { return cut(to.integer(cut(from.integer(v[0])))); };
  table.add(join("cvt", to, from), to.held_in(), {from.held_in()}, convert);
  if (from.least() < to.least() || from.most() > to.most()) {
    table.add(join("cvt.sat", to, from), to.held_in(), {from.held_in()},
              [=](const Values& v) { return to.saturate(from.integer(v[0])); });
  }
  // A register may be wider than its type: a source is cut, and a destination is extended.
  if (to.width != from.width && (to.is_signed() || !from.is_signed())) {
    const Type wide{'b', std::max({to.width, from.width, 32U})};
    table.add({join("cvt", to, from, " in ", wide), {wide}, {wide}, convert, join("cvt", to, from, " $0, $1")});
  }
}

}  // namespace

void add_integer_forms(Table& table) {
  for (const Type type : {u16, u32, u64, s16, s32, s64}) add_arithmetic(table, type);
  add_saturating(table);
  for (const Type type : {u32, u64, s32, s64}) {
    add_carries(table, type);
    add_bit_fields(table, type);
  }
  for (const Type type : {pred, b16, b32, b64}) add_logic(table, type);
  add_lookups_and_funnels(table);
  for (const Type type : {b32, b64}) add_bit_counts(table, type);
  add_permutes(table);
  for (const Type a : {u32, s32}) {
    for (const Type b : {u32, s32}) add_dot_products(table, a, b);
  }
  add_moves(table);
  constexpr std::array integers{u8, u16, u32, u64, s8, s16, s32, s64};
  for (const Type to : integers) {
    for (const Type from : integers) add_conversions(table, to, from);
  }
}

}  // namespace differential

#include <cmath>

#include "ptx/lower/bits.hpp"
#include "ptx/lower/instructions.hpp"
#include "ptx/lower/rounding.hpp"

// Moves and conversions.
namespace gantry::ptx::lower {
namespace {

/// `mov.b64 {low, high}, whole`, and the reverse.
void move_parts(Step& step, Scalar type, bool unpacks) {
  const auto count = static_cast<unsigned>(step.operand(unpacks ? 0 : 1).items.size());
  if ((count != 2 && count != 4) || type.bits / count < 8 || type.is_float()) step.refuse();
  const Scalar part{Scalar::Kind::bits, type.bits / count};
  if (unpacks) {
    const Term whole = step.read(1, type);
    std::vector<Term> parts;
    for (unsigned at = 0; at < type.bits; at += part.bits)
      parts.push_back((at < 32 ? whole.to(Type::i32) : whole.high()) >> (at % 32));
    step.write_vector(part, parts);
    return;
  }
  std::array words{step.builder.word(0), step.builder.word(0)};
  for (unsigned at = 0; const Term& value : step.read_vector(1, part, count)) {
    words[at / 32] = words[at / 32] | value << (at % 32);
    at += part.bits;
  }
  step.write(type, type.bits == 64 ? pack(words[0], words[1]) : words[0]);
}

void move(Step& step) {
  const Scalar type = step.type("busfp");
  const auto vector = step.choose({"v2", "v4"});
  const bool unpacks = step.operand(0).kind == Written::Kind::vector;
  if (!vector && (unpacks || step.operand(1).kind == Written::Kind::vector)) {
    move_parts(step, type, unpacks);
  } else {
    step.write_vector(type, step.read_vector(1, type, vector ? 2U << *vector : 1U));
  }
}

std::uint64_t greatest(Scalar type) { return low_bits(type.is_signed() ? type.bits - 1 : type.bits); }
std::uint64_t least(Scalar type) { return type.is_signed() ? ~greatest(type) : 0; }

Term between_integers(Step& step, Scalar to, Scalar from) {
  Term value = step.read(1, from).to(integer_type(std::max(to.bits, from.bits)), from.is_signed());
  if (step.take("sat")) {
    if (from.is_signed() && (!to.is_signed() || to.bits < from.bits)) value = greater_of(value, least(to), true);
    if (greatest(to) < greatest(from)) value = lesser_of(value, greatest(to), from.is_signed());
  }
  return value.to(type_of(to));
}

Term integer_to_float(const Term& value, bool is_signed, Type to, Rounding mode) {
  if (mode == Rounding::nearest) return value.to(to, is_signed);
  const Term negative = is_signed ? is_negative(value) : value.builder->truth(false);
  const Term size = select(negative, -value, value);
  const Term excess = greater_of(highest_bit(size) - (precision(to) - 1), 0, true);
  const Term kept = size >> excess << excess;
  const Term inward = select(negative, -kept.to(to), kept.to(to));
  return round_by_error(inward, select(equal(kept, size), inward.like(0), inward), mode);
}

/// Saturates, whether or not the instruction says so.
Term float_to_integer(const Term& whole, Scalar to) {
  Builder& builder = *whole.builder;
  const Type type = type_of(to);
  const Term beyond = whole.like_float(std::ldexp(1.0, static_cast<int>(to.is_signed() ? to.bits - 1 : to.bits)));
  const Term lowest = whole.like(least(to));
  const bool nan_is_zero = whole.type == Type::f32 && to.bits != 64;
  const Term for_nan = builder.constant(type, nan_is_zero ? 0 : greatest({Scalar::Kind::signed_integer, to.bits}) + 1);
  const Term inside = select(less(whole, beyond), whole.to(type, to.is_signed()), greatest(to));
  return select(is_nan(whole), for_nan, select(greater(whole, lowest), inside, least(to)));
}

void convert(Step& step) {
  const Scalar to = step.type("usf", 8);
  const Scalar from = step.type("usf", 8);
  if (!to.is_float() && !from.is_float()) {
    step.write(to, between_integers(step, to, from));
    return;
  }
  const FloatModes modes(step);
  Term value = modes.read(1, from);
  if (!from.is_float()) {
    modes.write(to, integer_to_float(value, from.is_signed(), type_of(to), modes.rounding()));
    return;
  }
  const auto to_whole = step.choose({"rni", "rzi", "rmi", "rpi"});
  if (to_whole) value = round_to_whole(value, static_cast<Rounding>(*to_whole));
  if (!to.is_float()) {
    if (!to_whole) step.refuse();
    step.take("sat");
    step.write(to, float_to_integer(value, to));
    return;
  }
  const Term nearest = value.to(type_of(to));
  const Term back = nearest.to(value.type);
  const Term error = select(less(value, back), -value.like(1), greater(value, back).to(value.type));
  modes.write(to, round_by_error(nearest, error, modes.rounding()));
}

constexpr auto rules = std::to_array<Rule>({{"mov", move}, {"cvt", convert}});

}  // namespace

std::span<const Rule> move_rules() { return rules; }

}  // namespace gantry::ptx::lower

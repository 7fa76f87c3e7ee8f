#include "ptx/lower/instructions.hpp"

// Integer arithmetic.
namespace gantry::ptx::lower {
namespace {

Term high_product(const Term& a, const Term& b, Scalar type) {
  const bool is_signed = type.is_signed();
  if (type.bits == 16) return a * b >> 16;
  if (type.bits == 32) return (a.to(Type::i64, is_signed) * b.to(Type::i64, is_signed)).high();
  const auto wide = [](const Term& half) { return half.to(Type::i64); };
  const Term first = wide(a.high()) * wide(b.low()) + wide((wide(a.low()) * wide(b.low())).high());
  const Term second = wide(a.low()) * wide(b.high()) + wide(first.low());
  const Term high = wide(a.high()) * wide(b.high()) + wide(first.high()) + wide(second.high());
  return is_signed ? high - select(is_negative(a), b, 0) - select(is_negative(b), a, 0) : high;
}

/// Writes a + b or a - b, with `.sat` and `.cc`, and with the carry in for `addc`, `subc` and `madc`.
void write_sum(Step& step, Scalar type, const Term& a, const Term& b, bool subtracts) {
  Builder& builder = step.builder;
  const Op op = subtracts ? Op::subtract : Op::add;
  const bool carries_in = step.name().ends_with('c');
  if (!carries_in && type.is_signed() && type.bits == 32 && step.take("sat")) {
    // Not as a clamped 64-bit sum: NVIDIA's driver makes that one instruction, and then reassociates it.
    const Term wrapped = a.apply(op, b);
    const Term overflows = is_negative((a ^ wrapped) & (subtracts ? a ^ b : b ^ wrapped));
    step.write(type, select(overflows, shift_right(a, 31, true) ^ INT32_MAX, wrapped));
    return;
  }
  const Value& flag = step.frame.context.carry;
  const Term carry = carries_in ? builder.snapshot(flag).to(a.type) : a.like(0);
  const Term partial = a.apply(op, b);
  const Term sum = partial.apply(op, carry);
  if (type.bits >= 32 && step.take("cc")) {
    builder.assign(flag, subtracts ? less(a, b) | less(partial, carry) : less(partial, a) | less(sum, partial));
  }
  step.write(type, sum);
}

/// For a result that wraps, and so is the same either way. Drivers do not see that extending a sign is needless then.
Scalar unsigned_if_narrow(Scalar type) {
  return type.bits < 32 ? Scalar{Scalar::Kind::unsigned_integer, type.bits} : type;
}

void add(Step& step) {
  const Scalar type = unsigned_if_narrow(step.type("us"));
  write_sum(step, type, step.read(1, type), step.read(2, type), step.name().starts_with("sub"));
}

/// Writes a product as it is, or with the third operand added.
void write_product(Step& step, Scalar type, const Term& product) {
  if (step.name().starts_with("mad")) {
    write_sum(step, type, product, step.read(3, type), false);
  } else {
    step.write(type, product);
  }
}

void multiply(Step& step) {
  const Scalar written = step.type("us");
  const bool is_wide = written.bits != 64 && step.take("wide");
  const bool is_low = !is_wide && step.require({"lo", "hi"}) == 0;
  const Scalar type = is_low ? unsigned_if_narrow(written) : written;
  const Term a = step.read(1, type);
  const Term b = step.read(2, type);
  if (!is_wide) {
    write_product(step, type, is_low ? a * b : high_product(a, b, type));
    return;
  }
  const Scalar wide{type.kind, 2 * type.bits};
  write_product(step, wide, a.to(type_of(wide), type.is_signed()) * b.to(type_of(wide), type.is_signed()));
}

void multiply24(Step& step) {
  const Scalar type = step.type("us", 32, 32);
  const auto factor = [&](std::size_t index) {
    return step.read(index, type).extend(24, type.is_signed()).to(Type::i64, type.is_signed());
  };
  const Term a = factor(1);
  const Term product = a * factor(2);
  write_product(step, type, (product >> (16 * step.require({"lo", "hi"}))).low());
}

/// PTX leaves the result of a division by zero open, but does not let it fault. NVIDIA's GPUs give all ones.
void divide(Step& step) {
  const Scalar type = step.type("us");
  const Term a = step.read(1, type);
  const Term b = step.read(2, type);
  const Term by_zero = equal(b, 0);
  Term quotient = a;
  if (type.is_signed()) {
    const Term negates = equal(b, -1);
    quotient = select(negates, -a, a.apply(Op::divide_signed, select(by_zero | negates, b.like(1), b)));
  } else {
    quotient = a / select(by_zero, b.like(1), b);
  }
  step.write(type, select(by_zero, a.like(~std::uint64_t{0}), step.name() == "div" ? quotient : a - quotient * b));
}

void extreme(Step& step) {
  const Scalar type = step.type("us");
  const Term a = step.read(1, type);
  const Term b = step.read(2, type);
  const Term chosen = (step.name() == "min" ? lesser_of : greater_of)(a, b, type.is_signed());
  step.write(type, type.is_signed() && step.take("relu") ? greater_of(chosen, 0, true) : chosen);
}

void negate(Step& step) {
  const Scalar type = step.type("s");
  const Term a = step.read(1, type);
  step.write(type, step.name() == "neg" ? -a : select(is_negative(a), -a, a));
}

void add_distance(Step& step) {
  const Scalar type = step.type("us");
  const Term a = step.read(1, type);
  const Term b = step.read(2, type);
  const Term c = step.read(3, type);
  step.write(type, c + select(less(a, b, type.is_signed()), b - a, a - b));
}

void dot_product(Step& step) {
  const Scalar first = step.type("us", 32, 32);
  const Scalar second = step.type("us", 32, 32);
  const unsigned terms = step.name() == "dp4a" ? 4 : 2;
  const Term a = step.read(1, first);
  const Term b = step.read(2, second) >> (terms == 2 ? 16 * step.require({"lo", "hi"}) : 0);
  Term sum = step.read(3, u32);
  for (unsigned i = 0; i < terms; ++i) {
    const Term left = (a >> (32 / terms * i)).extend(32 / terms, first.is_signed());
    sum = sum + left * (b >> (8 * i)).extend(8, second.is_signed());
  }
  step.write(u32, sum);
}

/// The instructions on the two halves or the four bytes of a word, such as `vadd4`. Lanes cannot be selected or masked.
class Packed {
 public:
  explicit Packed(Step& step)
      : step_(step),
        operation_(step.name().substr(1, step.name().size() - 2)),
        bits_(step.name().back() == '2' ? 16 : 8),
        result_type_(operation_ == "set" ? u32 : step.type("us", 32, 32)),
        first_(step.type("us", 32, 32)),
        second_(step.type("us", 32, 32)),
        relation_(operation_ == "set" ? step.require({"eq", "ne", "lt", "ge", "gt", "le"}) : 0),
        sums_(step.take("add")),
        saturates_(!sums_ && operation_ != "set" && step.take("sat")) {}

  void lower() {
    const Term a = step_.read(1, first_);
    const Term b = step_.read(2, second_);
    Term result = step_.read(3, u32);
    if (!sums_ && !saturates_ && (operation_ == "add" || operation_ == "sub")) {
      // All lanes at once, with their top bits set apart so that nothing carries into the next.
      const Term tops = a.like(bits_ == 8 ? 0x80808080 : 0x80008000);
      step_.write(u32, operation_ == "add" ? ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops)
                                           : ((a | tops) - (b & ~tops)) ^ (~(a ^ b) & tops));
      return;
    }
    for (unsigned at = 0; at < 32; at += bits_) {
      Term value = of_lane((a >> at).extend(bits_, first_.is_signed()), (b >> at).extend(bits_, second_.is_signed()));
      if (saturates_) {
        const std::uint64_t most = low_bits(result_type_.is_signed() ? bits_ - 1 : bits_);
        value = greater_of(lesser_of(value, most, true), result_type_.is_signed() ? ~most : 0, true);
      }
      result = sums_ ? result + value
                     : step_.builder.compute(Op::insert_bits, Type::i32, {result, value, a.like(at), a.like(bits_)});
    }
    step_.write(u32, result);
  }

 private:
  /// Both are extended, so 32 signed bits hold any result.
  Term of_lane(const Term& a, const Term& b) const {
    if (operation_ == "add") return a + b;
    if (operation_ == "sub") return a - b;
    if (operation_ == "min") return lesser_of(a, b, true);
    if (operation_ == "max") return greater_of(a, b, true);
    if (operation_ == "absdiff") return select(less(a, b, true), b - a, a - b);
    if (operation_ == "avrg") return shift_right(a + b + (~is_negative(a + b)).to(Type::i32), 1, true);
    const Term holds = relation_ < 2 ? equal(a, b) : (relation_ < 4 ? less : greater)(a, b, true);
    return (relation_ % 2 == 0 ? holds : ~holds).to(Type::i32);
  }

  Step& step_;
  std::string_view operation_;
  unsigned bits_;
  Scalar result_type_;
  Scalar first_;
  Scalar second_;
  std::size_t relation_;
  bool sums_;
  bool saturates_;
};

void packed(Step& step) { Packed(step).lower(); }

constexpr auto rules = std::to_array<Rule>({
    {"add", add},          {"addc", add},         {"sub", add},          {"subc", add},         {"mul", multiply},
    {"mad", multiply},     {"madc", multiply},    {"mul24", multiply24}, {"mad24", multiply24}, {"div", divide},
    {"rem", divide},       {"min", extreme},      {"max", extreme},      {"neg", negate},       {"abs", negate},
    {"sad", add_distance}, {"dp4a", dot_product}, {"dp2a", dot_product}, {"vadd2", packed},     {"vadd4", packed},
    {"vsub2", packed},     {"vsub4", packed},     {"vavrg2", packed},    {"vavrg4", packed},    {"vabsdiff2", packed},
    {"vabsdiff4", packed}, {"vmin2", packed},     {"vmin4", packed},     {"vmax2", packed},     {"vmax4", packed},
    {"vset2", packed},     {"vset4", packed},
});

}  // namespace

std::span<const Rule> integer_rules() { return rules; }

}  // namespace gantry::ptx::lower

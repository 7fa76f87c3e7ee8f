#include "ptx/syntax/operands.hpp"

#include <algorithm>
#include <array>

#include "ptx/limits.hpp"

namespace gantry::ptx::syntax {
namespace {

using Kind = Operand::Kind;
using Word = std::uint64_t;

struct Operator {
  std::string_view text;
  int precedence;
  Word (*apply)(Word, Word);
};

constexpr Word divide(Word a, Word b) {
  return b == ~Word{0} ? 0 - a : static_cast<Word>(static_cast<std::int64_t>(a) / static_cast<std::int64_t>(b));
}

constexpr auto operators = std::to_array<Operator>({
    {"|", 1, [](Word a, Word b) { return a | b; }},
    {"^", 2, [](Word a, Word b) { return a ^ b; }},
    {"&", 3, [](Word a, Word b) { return a & b; }},
    {"<<", 4, [](Word a, Word b) { return b < 64 ? a << b : 0; }},
    {">>", 4, [](Word a, Word b) { return static_cast<Word>(static_cast<std::int64_t>(a) >> std::min<Word>(b, 63)); }},
    {"+", 5, [](Word a, Word b) { return a + b; }},
    {"-", 5, [](Word a, Word b) { return a - b; }},
    {"*", 6, [](Word a, Word b) { return a * b; }},
    {"/", 6, divide},
    {"%", 6, [](Word a, Word b) { return a % b; }},
});

Operand parse_expression(Lexer& lexer, int least_precedence, std::size_t depth);

Operand parse_unary(Lexer& lexer, std::size_t depth) {
  check_nesting(lexer, depth);
  if (lexer.is(Token::Kind::integer)) return {.value = lexer.take().value};
  if (lexer.is(Token::Kind::float32)) return {.kind = Kind::float32, .value = lexer.take().value};
  if (lexer.is(Token::Kind::float64)) return {.kind = Kind::float64, .value = lexer.take().value};
  if (lexer.accept("WARP_SZ")) return {.value = 32};
  if (lexer.accept("(")) {
    Operand inner = parse_expression(lexer, 0, depth + 1);
    lexer.expect(")");
    return inner;
  }
  if (!lexer.is("-") && !lexer.is("+") && !lexer.is("~")) lexer.refuse("an operand");
  const Token sign = lexer.take();
  Operand number = parse_unary(lexer, depth + 1);
  if (sign.text == "+") return number;
  if (number.kind == Kind::integer) {
    number.value = ~number.value + (sign.text == "-" ? 1 : 0);
  } else if (sign.text == "-") {
    number.value ^= Word{1} << (number.kind == Kind::float32 ? 31U : 63U);
  } else {
    malformed(sign.position, "'~' takes an integer");
  }
  return number;
}

Operand parse_expression(Lexer& lexer, int least_precedence, std::size_t depth) {
  Operand left = parse_unary(lexer, depth);
  while (lexer.is(Token::Kind::symbol)) {
    const auto* found = std::ranges::find(operators, lexer.peek().text, &Operator::text);
    if (found == operators.end() || found->precedence < least_precedence) break;
    const Position position = lexer.take().position;
    const Operand right = parse_expression(lexer, found->precedence + 1, depth + 1);
    if (left.kind != Kind::integer || right.kind != Kind::integer)
      malformed(position, '\'', found->text, "' takes integers");
    if (right.value == 0 && (found->text == "/" || found->text == "%"))
      malformed(position, "a constant is divided by 0");
    left.value = found->apply(left.value, right.value);
  }
  return left;
}

bool at_name(const Lexer& lexer) { return lexer.is(Token::Kind::word) && !lexer.is("WARP_SZ"); }

Word parse_integer(Lexer& lexer) {
  const Position position = lexer.peek().position;
  const Operand number = parse_number(lexer);
  if (number.kind != Kind::integer) malformed(position, "expected an integer");
  return number.value;
}

Operand parse_list(Lexer& lexer, Kind kind, std::string_view closer, std::size_t depth) {
  Operand list{kind};
  while (!lexer.accept(closer)) {
    if (!list.items.empty()) lexer.expect(",");
    list.items.push_back(parse_operand(lexer, false, depth + 1));
  }
  return list;
}

Operand parse_address(Lexer& lexer, std::size_t depth) {
  Operand address{Kind::address};
  if (at_name(lexer)) address.name = lexer.take().text;
  address.value = address.name.empty() ? parse_integer(lexer) : parse_offset(lexer);
  while (lexer.accept(",")) address.items.push_back(parse_operand(lexer, false, depth + 1));
  lexer.expect("]");
  return address;
}

}  // namespace

void check_nesting(const Lexer& lexer, std::size_t depth) {
  check_limit(lexer.peek().position, depth, limits::nesting, "levels of nesting");
}

Operand parse_number(Lexer& lexer) { return parse_expression(lexer, 0, 0); }

std::uint64_t parse_offset(Lexer& lexer) { return lexer.is("+") || lexer.is("-") ? parse_integer(lexer) : 0; }

Operand parse_operand(Lexer& lexer, bool in_call, std::size_t depth) {
  check_nesting(lexer, depth);
  if (lexer.accept("[")) return parse_address(lexer, depth);
  if (in_call && lexer.accept("(")) return parse_list(lexer, Kind::group, ")", depth);
  Operand operand;
  if (lexer.accept("{")) {
    operand = parse_list(lexer, Kind::vector, "}", depth);
  } else if (const bool negated = lexer.accept("!"); negated || at_name(lexer)) {
    operand = {Kind::name, negated, lexer.expect(Token::Kind::word, "a predicate").text, parse_offset(lexer)};
  } else {
    return parse_number(lexer);
  }
  if (!lexer.accept("|")) return operand;
  Operand pair{Kind::pair};
  pair.items.push_back(std::move(operand));
  pair.items.push_back(parse_operand(lexer, false, depth + 1));
  return pair;
}

}  // namespace gantry::ptx::syntax

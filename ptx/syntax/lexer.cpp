#include "ptx/syntax/lexer.hpp"

#include <bit>
#include <charconv>
#include <utility>

namespace gantry::ptx::syntax {
namespace {

using enum Token::Kind;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' || letter == '$';
}

bool continues_word(char letter) { return is_letter(letter) || is_digit(letter); }

template <class Number, class... Base>
bool read_all(std::string_view digits, Number& value, Base... base) {
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base...);
  return error == std::errc() && stop == digits.data() + digits.size();
}

bool read_number(std::string_view digits, Token& token) {
  const char prefix = digits.size() > 1 && digits[0] == '0' ? text::lower(digits.substr(1, 1))[0] : '\0';
  if (prefix == 'f' || prefix == 'd') {
    token.kind = prefix == 'f' ? float32 : float64;
    return digits.size() == (prefix == 'f' ? 10 : 18) && read_all(digits.substr(2), token.value, 16);
  }
  if (prefix != 'x' && digits.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    const bool valid = read_all(digits, value);
    token.kind = float64;
    token.value = std::bit_cast<std::uint64_t>(value);
    return valid;
  }
  token.kind = integer;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  if (prefix == 'x' || prefix == 'b') return read_all(digits.substr(2), token.value, prefix == 'x' ? 16 : 2);
  return read_all(digits, token.value, digits[0] == '0' ? 8 : 10);
}

}  // namespace

Token Lexer::take() {
  skip_blanks();
  const std::size_t start = offset_;
  Token token{.position = position()};
  const char first = at();
  if (offset_ == text_.size()) {
    token.kind = end;
  } else if (is_letter(first) || (first == '%' && continues_word(at(1)))) {
    token.kind = word;
    scan_word(true);
  } else if (first == '.' && is_letter(at(1))) {
    token.kind = directive;
    scan_word(false);
  } else if (is_digit(first) || (first == '.' && is_digit(at(1)))) {
    scan_number(token);
  } else if (first == '"') {
    token.kind = string;
    scan_string(token);
  } else if (std::string_view("{}()[]<>,;:=+-*/%&|^~!@").find(first) != std::string_view::npos) {
    token.kind = symbol;
    offset_ += (first == '<' || first == '>') && at(1) == first ? 2U : 1U;
  } else if (first == '#') {
    malformed(token.position, "a preprocessor line; run the file through the preprocessor first");
  } else {
    malformed(token.position, "a character that PTX does not have (code ", int{static_cast<std::uint8_t>(first)}, ')');
  }
  token.text = text_.substr(start, offset_ - start);
  return std::exchange(next_, token);
}

bool Lexer::accept(std::string_view text) {
  if (!is(text)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) refuse(text::join('\'', text, '\''));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!is(kind)) refuse(what);
  return take();
}

void Lexer::refuse(std::string_view expected) const {
  malformed(next_.position, "expected ", expected, ", but found ",
            is(end) ? "the end of the text" : text::join('\'', next_.text.substr(0, 60), '\''));
}

Position Lexer::position() const noexcept { return {line_, static_cast<std::uint32_t>(offset_ - line_start_ + 1)}; }

void Lexer::skip_blanks() {
  for (bool in_comment = false; offset_ < text_.size(); ++offset_) {
    const char letter = at();
    if (letter == '\n') {
      ++line_;
      line_start_ = offset_ + 1;
    } else if (in_comment) {
      in_comment = letter != '*' || at(1) != '/';
      if (!in_comment) ++offset_;
    } else if (letter == '/' && at(1) == '/') {
      offset_ = std::min(text_.find('\n', offset_), text_.size()) - 1;
    } else if (letter == '/' && at(1) == '*') {
      if (text_.find("*/", offset_ + 2) == std::string_view::npos) malformed(position(), "a comment is never closed");
      in_comment = true;
      ++offset_;
    } else if (letter != ' ' && letter != '\t' && letter != '\r' && letter != '\f' && letter != '\v') {
      return;
    }
  }
}

void Lexer::scan_word(bool dotted) {
  for (++offset_;; ++offset_) {
    if (at() == ':' && at(1) == ':') {
      ++offset_;
    } else if (!continues_word(at()) && (!dotted || at() != '.' || !continues_word(at(1)))) {
      return;
    }
  }
}

void Lexer::scan_number(Token& token) {
  const std::size_t start = offset_;
  const bool hexadecimal = at() == '0' && std::string_view("xXfFdD").find(at(1)) != std::string_view::npos;
  while (continues_word(at()) || at() == '.') {
    const bool signed_exponent = !hexadecimal && (at() == 'e' || at() == 'E') && (at(1) == '+' || at(1) == '-');
    offset_ += signed_exponent ? 2U : 1U;
  }
  const std::string_view digits = text_.substr(start, offset_ - start);
  if (!read_number(digits, token)) malformed(token.position, '\'', digits.substr(0, 60), "' is not a number");
}

void Lexer::scan_string(const Token& token) {
  for (++offset_; at() != '"'; offset_ += at() == '\\' ? 2U : 1U) {
    if (at() == '\n' || at() == '\0') malformed(token.position, "a string is never closed");
  }
  ++offset_;
}

}  // namespace gantry::ptx::syntax

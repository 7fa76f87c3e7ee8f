#pragma once

#include <cstdint>
#include <string_view>

#include "ptx/refusal.hpp"

namespace gantry::ptx::syntax {

struct Token {
  enum class Kind : std::uint8_t { end, word, directive, integer, float32, float64, string, symbol };

  Kind kind = Kind::end;
  /// A word keeps its dotted parts ("ld.global.u32", "%tid.x"), a directive its dot, and a string its quotes.
  std::string_view text{};
  /// A number's bits.
  std::uint64_t value = 0;
  Position position{};
};

/// Tokens, with one of look-ahead.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) { take(); }

  const Token& peek() const noexcept { return next_; }
  bool is(Token::Kind kind) const noexcept { return next_.kind == kind; }
  bool is(std::string_view text) const noexcept { return next_.text == text; }

  Token take();
  /// Takes the next token if it has this text.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expect(Token::Kind kind, std::string_view what);
  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  char at(std::size_t ahead = 0) const noexcept {
    return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0';
  }
  Position position() const noexcept;
  void skip_blanks();
  void scan_word(bool dotted);
  void scan_number(Token& token);
  void scan_string(const Token& token);

  std::string_view text_;
  std::size_t offset_ = 0;
  std::size_t line_start_ = 0;
  std::uint32_t line_ = 1;
  Token next_;
};

}  // namespace gantry::ptx::syntax

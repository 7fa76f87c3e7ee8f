#include "api/src/spelling.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <vector>

#include "base/text.hpp"

namespace gantry::detail {
namespace {

using Words = std::vector<std::string>;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) { return std::string_view(" \t\r\n<>()[]{},*&+-").find(letter) == std::string_view::npos; }

/// In decimal, and with no suffix.
std::string plain_number(std::string_view word) {
  std::string digits = text::lower(word);
  std::erase(digits, '\'');
  digits.erase(digits.find_last_not_of("ul") + 1);
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : digits.starts_with('0') ? 8 : 10;
  const char* const last = digits.data() + digits.size();
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data() + (base == 16 || base == 2 ? 2 : 0), last, value, base);
  return error == std::errc() && end == last ? std::to_string(value) : std::string(word);
}

/// A demangler writes a number of most types with a cast, and no space after it: "(short)-3".
std::string_view without_cast(std::string_view argument) {
  const std::size_t close = argument.find(')');
  if (!argument.starts_with('(') || close == std::string_view::npos || is_digit(argument[1])) return argument;
  const std::string_view value = argument.substr(close + 1);
  const std::string_view digits = value.substr(value.starts_with('-') ? 1 : 0);
  return !digits.empty() && is_digit(digits.front()) ? value : argument;
}

/// Words with nothing between them, as in "unsigned const int", mean the same in any order.
void append_run(std::string& to, Words& run) {
  const auto has = [&](std::string_view word) { return std::ranges::count(run, word) != 0; };
  if (has("unsigned") || has("signed") || has("short") || has("long")) {
    if (!has("int") && !has("char") && !has("double") && !has("__int128")) run.emplace_back("int");
    if (!has("char")) std::erase(run, "signed");
  }
  std::ranges::sort(run);
  to += text::list(run, " ");
  run.clear();
}

}  // namespace

std::string plain_spelling(std::string_view name) {
  std::string plain;
  Words run;
  for (name = text::trim(name); !name.empty(); name = text::trim(name)) {
    if (run.empty() && (plain.ends_with('<') || plain.ends_with(','))) name = without_cast(name);
    const bool character = name.size() >= 3 && name[0] == '\'' && name[2] == '\'';
    const std::string_view word(name.begin(),
                                character ? name.begin() + 3 : std::ranges::find_if_not(name, is_in_word));
    name.remove_prefix(word.size());
    if (!word.empty()) {
      if (!run.empty() && (word.starts_with("::") || run.back().ends_with("::"))) {
        run.back() += word;
      } else {
        run.push_back(is_digit(word.front()) ? plain_number(word) : std::string(word));
      }
      continue;
    }
    append_run(plain, run);
    plain += name.front();
    name.remove_prefix(1);
  }
  append_run(plain, run);
  return plain;
}

}  // namespace gantry::detail

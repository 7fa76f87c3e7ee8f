#include "profiler/output/terminal.hpp"

#include <algorithm>
#include <array>
#include <iostream>
#include <sstream>

#include "base/os/system.hpp"
#include "base/text.hpp"

namespace gantry::profiler {
namespace {

constexpr std::string_view gap = "  ";
constexpr std::string_view ellipsis = "...";
/// A name keeps this many columns, even if its line then wraps.
constexpr std::size_t least_room = 24;
constexpr auto ink_codes = std::to_array<std::string_view>({"", "1", "2", "31", "32", "33", "34", "35"});

using CodeRange = std::pair<char32_t, char32_t>;
/// Control characters, and those that end a line or turn the direction of writing.
constexpr auto commands = std::to_array<CodeRange>({{0, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}});
constexpr auto combining = std::to_array<CodeRange>({{0x300, 0x36F}, {0x200B, 0x200F}, {0xFE00, 0xFE0F}});
constexpr auto wide = std::to_array<CodeRange>({{0x1100, 0x115F},
                                                {0x2E80, 0xA4CF},
                                                {0xAC00, 0xD7A3},
                                                {0xF900, 0xFAFF},
                                                {0xFF00, 0xFF60},
                                                {0x1F300, 0x1FAFF},
                                                {0x20000, 0x3FFFD}});

bool is_among(char32_t code, std::span<const CodeRange> ranges) {
  return std::ranges::any_of(ranges,
                             [&](const CodeRange& range) { return code >= range.first && code <= range.second; });
}

/// The length of the UTF-8 sequence that the text starts with; 0 if it is none.
std::size_t decode(std::string_view text, char32_t& code) {
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  code = first & (0x7FU >> length);
  if (length == 0) return 1;
  if (length == 1 || length >= least.size() || length > text.size()) return 0;
  for (const char next : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(next) & 0xC0U) != 0x80) return 0;
    code = code << 6U | (static_cast<unsigned char>(next) & 0x3FU);
  }
  return code >= least[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

/// Calls `show(text, columns)` for each character, or for the escape of each byte that is not safe to print.
template <class Show>
void for_each_glyph(std::string_view text, const Show& show) {
  constexpr std::string_view digits = "0123456789abcdef";
  while (!text.empty()) {
    char32_t code = 0;
    std::size_t length = decode(text, code);
    if (length != 0 && !is_among(code, commands)) {
      show(text.substr(0, length), std::size_t{length == 1                 ? 1U
                                               : is_among(code, wide)      ? 2U
                                               : is_among(code, combining) ? 0U
                                                                           : 1U});
    } else {
      const auto byte = static_cast<unsigned char>(text.front());
      const std::string escape = text::join("\\x", digits[byte / 16U], digits[byte % 16U]);
      show(escape, escape.size());
      length = 1;
    }
    text.remove_prefix(length);
  }
}

std::size_t width_of(const Cell& cell) {
  std::size_t width = 0;
  for (const Words& words : cell)
    for_each_glyph(words.text, [&](std::string_view /*glyph*/, std::size_t columns) { width += columns; });
  return width;
}

Terminal detect(const std::ostream& out) {
  constexpr std::size_t usual_width = 80;
  const int descriptor = &out == &std::cout ? 1 : &out == &std::cerr || &out == &std::clog ? 2 : -1;
  const std::optional<std::size_t> width = os::terminal_width(descriptor);
  if (!width || dynamic_cast<const std::stringbuf*>(out.rdbuf()) != nullptr) return {};
  return {os::environment("NO_COLOR").empty() && os::environment("TERM") != "dumb", *width != 0 ? *width : usual_width};
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for_each_glyph(text, [&](std::string_view glyph, std::size_t /*columns*/) { shown += glyph; });
  return shown;
}

Printer::Printer(std::ostream& out, const std::optional<Terminal>& terminal)
    : out_(out), terminal_(terminal ? *terminal : detect(out)) {}

std::size_t Printer::room_after(std::size_t columns) const noexcept {
  return terminal_.width == 0 ? SIZE_MAX : std::max(terminal_.width, columns + least_room) - columns;
}

void Printer::append(std::string& line, const Cell& cell, std::size_t room) const {
  const bool is_cropped = room != SIZE_MAX && width_of(cell) > room;
  if (is_cropped) room -= ellipsis.size();
  for (const Words& words : cell) {
    std::string shown;
    for_each_glyph(words.text, [&](std::string_view glyph, std::size_t columns) {
      if (columns <= room && room != 0) shown += glyph;
      room -= std::min(room, columns);
    });
    const bool is_inked = terminal_.color && words.ink != Ink::plain && !shown.empty();
    line +=
        is_inked ? text::join("\033[", ink_codes[static_cast<std::size_t>(words.ink)], 'm', shown, "\033[0m") : shown;
  }
  if (is_cropped) line += ellipsis;
}

void Printer::line(const Cell& parts) {
  std::string text;
  append(text, parts, SIZE_MAX);
  out_ << text + '\n';
}

void Printer::heading(const Cell& parts) {
  std::string text;
  append(text, parts, room_after(0));
  out_ << text + '\n';
}

void Printer::notes(std::span<const std::string> notes) {
  for (const std::string& note : notes) line(text::join("Note: ", note, '.'), Ink::yellow);
}

void Printer::table(const std::vector<Column>& columns, std::size_t rows,
                    const std::function<std::vector<Cell>(std::size_t)>& row) {
  std::vector<Cell> titles;
  std::vector<std::size_t> widths;
  widths.reserve(columns.size());
  for (const Column& column : columns) widths.push_back(width_of(titles.emplace_back(Cell{{column.title, Ink::bold}})));
  for (std::size_t i = 0; i < rows; ++i) {
    const std::vector<Cell> made = row(i);
    for (std::size_t j = 0; j + 1 < columns.size(); ++j) widths[j] = std::max(widths[j], width_of(made[j]));
  }
  const auto print = [&](const std::vector<Cell>& made) {
    std::string text;
    std::size_t used = 0;
    for (std::size_t j = 0; j + 1 < columns.size(); ++j) {
      if (widths[j] == 0) continue;
      const std::size_t padding = widths[j] - width_of(made[j]);
      text.append(columns[j].is_number ? padding : 0, ' ');
      append(text, made[j], SIZE_MAX);
      text.append(columns[j].is_number ? 0 : padding, ' ').append(gap);
      used += widths[j] + gap.size();
    }
    append(text, made.back(), room_after(used));
    text.erase(text.find_last_not_of(' ') + 1);
    out_ << text + '\n';
  };
  print(titles);
  for (std::size_t i = 0; i < rows; ++i) print(row(i));
}

}  // namespace gantry::profiler

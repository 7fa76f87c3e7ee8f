#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gantry/profiler/output.hpp>

namespace gantry::profiler {

enum class Ink { plain, bold, faint, red, green, yellow, blue, magenta };

struct Words {
  std::string text;
  Ink ink = Ink::plain;
};

using Cell = std::vector<Words>;

/// A cell of one ink for each text.
template <class... Texts>
std::vector<Cell> cells(Ink ink, Texts&&... texts) {
  return {Cell{Words{std::string(std::forward<Texts>(texts)), ink}}...};
}

struct Column {
  std::string title;
  bool is_number = true;
};

/// With control characters and invalid UTF-8 escaped.
std::string printable(std::string_view text);

/// Writes reports. Whatever is in a text, it reaches the terminal as text, and on one line.
class Printer {
 public:
  Printer(std::ostream& out, const std::optional<Terminal>& terminal);

  bool has_color() const noexcept { return terminal_.color; }

  void line(std::string_view text = {}, Ink ink = Ink::plain) { line({{std::string(text), ink}}); }
  void line(const Cell& parts);
  /// Cropped.
  void heading(const Cell& parts);
  void notes(std::span<const std::string> notes);
  /// Only the last column is cropped. Each row is asked for twice, so that no table need fit in memory.
  void table(const std::vector<Column>& columns, std::size_t rows,
             const std::function<std::vector<Cell>(std::size_t)>& row);
  void table(const std::vector<Column>& columns, const std::vector<std::vector<Cell>>& rows) {
    table(columns, rows.size(), [&](std::size_t index) { return rows[index]; });
  }

 private:
  void append(std::string& line, const Cell& cell, std::size_t room) const;
  /// For the rest of a line.
  std::size_t room_after(std::size_t columns) const noexcept;

  std::ostream& out_;
  Terminal terminal_;
};

}  // namespace gantry::profiler

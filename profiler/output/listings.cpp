#include "profiler/output/listings.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "base/demangle.hpp"
#include "base/text.hpp"
#include "profiler/analysis/samples.hpp"

namespace gantry::profiler {
namespace {

constexpr std::size_t tab_width = 8;

std::string hexadecimal(std::uint64_t number) {
  constexpr std::size_t least_digits = 4;
  std::array<char, 16> digits{};
  std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, 16).ptr);
  return text.insert(0, least_digits - std::min(least_digits, text.size()), '0');
}

std::string without_tabs(std::string_view line) {
  std::string text;
  for (const char character : line)
    character == '\t' ? text.append(tab_width - text.size() % tab_width, ' ') : text += character;
  return text;
}

bool is_in_name(char character) { return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_'; }

/// "_Z4stepPf_param_0" is "param_0", and "_Z4stepPf" is "step".
std::string readable_name(std::string_view name) {
  if (const std::size_t parameter = name.rfind("_param_"); parameter != std::string_view::npos)
    return std::string(name.substr(parameter + 1));
  const std::string declared = text::demangled(name);
  return declared.ends_with(')') ? declared.substr(0, declared.rfind('(')) : declared;
}

/// With single spaces, and without mangling.
std::string readable(std::string_view line) {
  std::string text;
  for (line = text::trim(line); !line.empty();) {
    const auto length = static_cast<std::size_t>(std::ranges::find_if_not(line, is_in_name) - line.begin());
    if (length != 0) {
      text += line.starts_with("_Z") ? readable_name(line.substr(0, length)) : std::string(line.substr(0, length));
    } else if (line.front() != ' ' && line.front() != '\t') {
      text += line.front();
    } else if (!text.ends_with(' ')) {
      text += ' ';
    }
    line.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::ptrdiff_t braces_opened(std::string_view line) {
  return std::ranges::count(line, '{') - std::ranges::count(line, '}');
}

/// The index of the first line of the function that holds these lines, and of the one past its last.
std::pair<std::size_t, std::size_t> extent_of(const std::vector<std::string_view>& lines, std::size_t first,
                                              std::size_t last) {
  const auto is_header = [](std::string_view line) {
    return line.find(".entry") != std::string_view::npos || line.find(".func") != std::string_view::npos;
  };
  while (first != 0 && !is_header(lines[first])) --first;
  std::size_t end = first;
  for (std::ptrdiff_t depth = 0; end < lines.size() && (end <= last || depth > 0); ++end)
    depth += braces_opened(lines[end]);
  return {first, end};
}

}  // namespace

std::vector<ListedLine> list_sass(const Samples& samples, const SampledFunction& function) {
  std::vector<ListedLine> listed;
  for (const Instruction& instruction : function.instructions) {
    if (!instruction.sass && instruction.counts.empty()) continue;
    listed.push_back({hexadecimal(instruction.offset), instruction.sass.value_or("?"), instruction.frame});
    add_counts(listed.back().row, instruction.counts, samples.reasons);
  }
  return listed;
}

std::vector<ListedLine> list_ptx(const Samples& samples, const SampledFunction& function, bool raw) {
  if (!function.ptx) return {};
  const std::vector<std::string_view> lines = text::lines(samples.ptx[*function.ptx]);
  std::map<std::size_t, ListedLine> by_line;
  for (const Instruction& instruction : function.instructions) {
    const std::size_t number = instruction.ptx_line.value_or(0);
    if (number == 0 || number > lines.size()) continue;
    ListedLine& line = by_line[number - 1];
    if (!line.frame) line.frame = instruction.frame;
    add_counts(line.row, instruction.counts, samples.reasons);
  }
  if (by_line.empty()) return {};

  std::vector<ListedLine> listed;
  const auto [first, end] = extent_of(lines, by_line.begin()->first, by_line.rbegin()->first);
  std::ptrdiff_t depth = 0;
  for (std::size_t i = first; i < end; ++i) {
    ListedLine line = by_line.contains(i) ? by_line[i] : ListedLine();
    line.place = std::to_string(i + 1);
    line.text = raw ? without_tabs(lines[i]) : readable(lines[i]);
    const std::ptrdiff_t before = std::exchange(depth, depth + braces_opened(lines[i]));
    if (!raw && line.text.empty() && line.row.samples == 0) continue;
    const std::ptrdiff_t indent = std::min(before, depth) - (line.text.ends_with(':') ? 1 : 0);
    if (!raw && indent > 0) line.text.insert(0, 2 * static_cast<std::size_t>(indent), ' ');
    listed.push_back(std::move(line));
  }
  return listed;
}

}  // namespace gantry::profiler

#include "base/text.hpp"

#include <algorithm>
#include <charconv>

namespace gantry::text {
namespace {

void append_utf8(std::string& to, std::uint32_t point) {
  if (point < 0x80) {
    to += static_cast<char>(point);
    return;
  }
  const unsigned tail = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  to += static_cast<char>((0xFF80U >> tail) | (point >> (6 * tail)));
  for (unsigned i = tail; i-- > 0;) to += static_cast<char>(0x80U | ((point >> (6 * i)) & 0x3FU));
}

std::string from_utf16(std::string_view raw, bool big_endian) {
  const auto unit = [&](std::size_t at) -> std::uint32_t {
    const std::uint32_t first = static_cast<std::uint8_t>(raw[at]);
    const std::uint32_t second = static_cast<std::uint8_t>(raw[at + 1]);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  std::string result;
  for (std::size_t at = 0; at + 1 < raw.size(); at += 2) {
    std::uint32_t point = unit(at);
    if ((point & 0xFC00U) == 0xD800 && at + 3 < raw.size()) {
      at += 2;
      point = 0x10000 + ((point & 0x3FFU) << 10U | (unit(at) & 0x3FFU));
    }
    append_utf8(result, point);
  }
  return result;
}

}  // namespace

void append(std::string& to, const Dim3& part) { to += join(part.x, 'x', part.y, 'x', part.z); }

std::string list(std::span<const std::string> items, std::string_view separator) {
  std::string result;
  for (const std::string& item : items) {
    if (&item != items.data()) result += separator;
    result += item;
  }
  return result;
}

std::string summary(const ErrorDetails& details) {
  if (details.native.name.empty()) return details.message;
  return join(details.message, " (", details.native.name, ": ", details.native.description, ')');
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end != 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::vector<std::string_view> lines(std::string_view text) {
  std::vector<std::string_view> found;
  while (!text.empty()) {
    found.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), found.back().size() + 1));
  }
  return found;
}

std::optional<int> take_number(std::string_view& text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || text.starts_with('-')) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return value;
}

std::optional<Version> find_version(std::string_view text) {
  const auto take_part = [&]() -> std::optional<int> {
    if (!text.starts_with('.')) return std::nullopt;
    text.remove_prefix(1);
    return take_number(text);
  };
  while (!text.empty()) {
    const std::optional<int> major = take_number(text);
    if (!major) {
      text.remove_prefix(1);
    } else if (const std::optional<int> minor = take_part()) {
      return Version{*major, *minor, take_part().value_or(0)};
    }
  }
  return std::nullopt;
}

std::string clean_source(std::string_view raw) {
  std::string converted;
  if (raw.starts_with("\xFF\xFE") || raw.starts_with("\xFE\xFF")) {
    converted = from_utf16(raw, raw.front() == '\xFE');
    raw = converted;
  }
  if (raw.starts_with("\xEF\xBB\xBF")) raw.remove_prefix(3);
  // An embedded C string comes with its terminator, and a DOS file may end in Ctrl-Z.
  while (raw.ends_with('\0') || raw.ends_with('\x1A')) raw.remove_suffix(1);

  std::string result;
  result.reserve(raw.size() + 1);
  for (std::size_t at = 0; (at = raw.find('\r')) != std::string_view::npos;) {
    result += raw.substr(0, at);
    raw.remove_prefix(at + 1);
    if (!raw.starts_with('\n')) result += '\n';
  }
  result += raw;
  if (!result.ends_with('\n')) result += '\n';
  return result;
}

bool needs_cleaning(std::string_view raw, std::string_view clean) {
  if (raw == clean) return false;
  std::string plain(raw);
  std::erase(plain, '\r');
  return trim(plain) != trim(clean);
}

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return result + '"';
}

}  // namespace gantry::text

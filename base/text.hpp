#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gantry/dim3.hpp>
#include <gantry/error.hpp>
#include <gantry/version.hpp>

namespace gantry::text {

inline void append(std::string& to, std::string_view part) { to += part; }
inline void append(std::string& to, char part) { to += part; }
void append(std::string& to, const Dim3& part);

template <std::integral T>
void append(std::string& to, T part) {
  to += std::to_string(part);
}

/// Concatenates strings, characters, integers and extents.
template <class... Parts>
std::string join(const Parts&... parts) {
  std::string result;
  (append(result, parts), ...);
  return result;
}

std::string list(std::span<const std::string> items, std::string_view separator = ", ");

/// The message and the native result, on one line.
std::string summary(const ErrorDetails& details);

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
/// Leaves out empty parts.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Keeps empty ones. A final newline starts none.
std::vector<std::string_view> lines(std::string_view text);
/// The decimal number that `text` starts with, which is then removed from it.
std::optional<int> take_number(std::string_view& text);
/// The first "1.2" or "1.2.3" in it.
std::optional<Version> find_version(std::string_view text);

/// Source text as compilers want it, however an editor saved it: UTF-8 with no byte order mark, LF line ends, and a
/// final newline.
std::string clean_source(std::string_view raw);
/// Whether that does more than mend line ends that compilers take as they are.
bool needs_cleaning(std::string_view raw, std::string_view clean);

/// As a string literal of C, and of JSON. Control characters become spaces.
std::string quoted(std::string_view text);
/// Has a compiler call the next line the first of that file.
inline std::string line_directive(std::string_view file) { return join("#line 1 ", quoted(file), '\n'); }

}  // namespace gantry::text

#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <utility>

#include <gantry/error.hpp>

#include "base/text.hpp"

namespace gantry::ptx {

/// A place in the PTX, and the place in the source that the latest `.loc` gave; `source_line` is 0 without one.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t source_file = 0;
  std::uint32_t source_line = 0;
};

/// What every stage throws. `Module` adds the names of the kernel and the file.
struct Refusal : std::exception {
  Refusal(ErrorCode why, Position where, std::string text) : code(why), position(where), message(std::move(text)) {}
  const char* what() const noexcept override { return message.c_str(); }

  ErrorCode code;
  Position position;
  std::string message;
};

template <class... Parts>
[[noreturn]] void malformed(Position where, const Parts&... message) {
  throw Refusal(ErrorCode::invalid_module, where, text::join(message...));
}

/// The message names the construct, and follows "it uses".
template <class... Parts>
[[noreturn]] void unsupported(Position where, const Parts&... construct) {
  throw Refusal(ErrorCode::unsupported, where, text::join(construct...));
}

/// Throws if `amount` is past `limit`.
inline void check_limit(Position where, std::uint64_t amount, std::uint64_t limit, const char* what) {
  if (amount > limit) throw Refusal(ErrorCode::limit_exceeded, where, text::join("more than ", limit, ' ', what));
}

}  // namespace gantry::ptx

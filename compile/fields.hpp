#pragma once

#include <cstdint>
#include <string_view>

#include <gantry/error.hpp>

#include "base/bytes.hpp"

// For reading a binary that may be damaged. Each throws `ErrorCode::invalid_module`, with no message, where it is.
namespace gantry::compile {

inline void require(bool holds) {
  if (!holds) throw Error({ErrorCode::invalid_module});
}

template <class T>
T field(std::string_view bytes, std::uint64_t offset) {
  require(holds(bytes, offset, sizeof(T)));
  return read_at<T>(bytes, offset).value_or(T{});
}

inline std::string_view part(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  require(holds(bytes, offset, size));
  return bytes.substr(offset, size);
}

}  // namespace gantry::compile

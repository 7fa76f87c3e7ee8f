#pragma once

#include <string>
#include <vector>

#include "backends/contract/compiler.hpp"

namespace gantry::cuda {

/// A source, and the headers that NVRTC is given from memory.
struct Program {
  std::string source;
  std::vector<std::string> header_names{};
  std::vector<std::string> headers{};
};

/// NVRTC reads headers itself, and does not understand a byte order mark, UTF-16 or bare CR line ends. If any header
/// that the source reaches has one of those, all are cleaned and given from memory, with the includes renamed to match.
/// Otherwise the program is the source as it is.
Program with_clean_headers(const backend::CompileRequest& request);

}  // namespace gantry::cuda

#pragma once

#include <ostream>
#include <string>

#include <gantry/compile.hpp>

namespace gantry::cli {

struct CompileCommand {
  std::string source;
  /// Its extension chooses the format.
  std::string output;
  /// Where to list the dependencies, for make or ninja; empty for nowhere.
  std::string depfile;
  /// A kernel that a backend cannot run is an error.
  bool strict = false;
  CompileOptions options;
};

/// Prints the warnings and the refusals. On failure it throws, and leaves the output as it was.
void run(CompileCommand command, std::ostream& messages);

}  // namespace gantry::cli

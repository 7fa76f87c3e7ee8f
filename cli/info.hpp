#pragma once

#include <ostream>

namespace gantry::cli {

/// Opens every device, since only then are its features and its free memory known.
void print_info(std::ostream& out, bool as_json);

}  // namespace gantry::cli

#pragma once

#include <CLI/CLI.hpp>

namespace gantry::cli {

/// Adds `gantry profile`, which sets the status that the command exits with.
void add_profile(CLI::App& app, int& status);

}  // namespace gantry::cli

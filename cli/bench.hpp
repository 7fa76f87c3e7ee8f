#pragma once

#include <CLI/CLI.hpp>

namespace gantry::cli {

void add_bench(CLI::App& app);

}  // namespace gantry::cli

#include "cli/bench.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace gantry::cli {
namespace {

/// It is a program of its own, since its baselines bring vendors' code with them.
[[noreturn]] void become_benchmark(std::vector<std::string> words) {
  const std::filesystem::path own = std::filesystem::canonical("/proc/self/exe").parent_path();
  for (const char* libraries : {GANTRY_PATH_TO_LIBRARY, "../lib"}) {
    const std::filesystem::path program = own / libraries / "gantry-bench/bench";
    if (!std::filesystem::exists(program)) continue;
    words.insert(words.begin(), program);
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    execv(arguments[0], arguments.data());
    throw std::system_error(errno, std::generic_category(), "cannot start " + words[0]);
  }
  throw std::runtime_error("the benchmark is not installed; build Gantry with -DGANTRY_BUILD_BENCH=ON");
}

}  // namespace

void add_bench(CLI::App& app) {
  CLI::App* const bench = app.add_subcommand("bench", "Time a device through Gantry, beside raw driver calls");
  // All of its options are that program's.
  bench->set_help_flag();
  bench->prefix_command();
  bench->callback([bench] { become_benchmark(bench->remaining()); });
}

}  // namespace gantry::cli

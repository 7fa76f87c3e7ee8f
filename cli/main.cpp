#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>

#include "cli/info.hpp"

int main(int argc, char** argv) try {
  CLI::App app("GPU compute over CUDA, HIP and Vulkan", "gantry");
  app.set_version_flag("--version", GANTRY_VERSION);
  app.require_subcommand(1);

  bool json = false;
  app.add_subcommand("info", "List every backend and device, with properties, limits and features")
      ->callback([&] { gantry::cli::print_info(std::cout, json); })
      ->add_flag("--json", json, "Print JSON");

  CLI11_PARSE(app, argc, argv);
  return std::cout.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "gantry: " << error.what() << '\n';
  return 1;
}

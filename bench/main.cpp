#include <CLI/CLI.hpp>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

#include "bench/groups.hpp"
#include "bench/report.hpp"
#include "bench/scratch.hpp"

namespace {

struct Group {
  const char* name;
  bench::Results (*measure)(gantry::Device);
};

constexpr auto groups = std::to_array<Group>({
    {"launch", bench::measure_launching},
    {"wait", bench::measure_waiting},
    {"allocate", bench::measure_allocating},
    {"pageable", bench::measure_pageable},
    {"pinned", bench::measure_pinned},
    {"overlap", bench::measure_overlapping},
    {"replay", bench::measure_replaying},
    {"update", bench::measure_updating},
    {"borrow", bench::measure_borrowing},
    {"kernels", bench::measure_kernels},
    {"textures", bench::measure_resampling},
    {"load", bench::measure_loading},
    {"start", bench::measure_starting},
    {"trace", bench::measure_tracing},
});

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Times Gantry beside raw driver calls on the same GPU, and checks the results", "gantry bench");
  std::vector<std::string> selectors{""};
  std::vector<std::string> chosen(groups.size());
  std::ranges::transform(groups, chosen.begin(), &Group::name);
  bool json = false;
  app.add_option("devices", selectors, "Such as cuda or vulkan:1; by default the one that gantry::open() gives");
  app.add_option("--only", chosen, "These groups")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(chosen));
  app.add_flag("--json", json, "Print JSON");
  CLI11_PARSE(app, argc, argv);

  // So that the user's cache is not filled with kernels that were made to miss.
  setenv("GANTRY_CACHE_DIR", (bench::scratch_folder() / "cache").c_str(), 1);
  std::vector<gantry::Device> devices(selectors.size());
  std::ranges::transform(selectors, devices.begin(), [](const std::string& name) { return gantry::open(name); });
  bench::Report report(json, devices);
  for (const gantry::Device& device : devices) {
    for (const Group& group : groups) {
      if (std::ranges::count(chosen, group.name) == 0) continue;
      report.add(device, group.name, group.measure(device));
      device.synchronize();
      device.trim();
    }
  }
  report.finish();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gantry bench: %s\n", error.what());
  return 1;
}

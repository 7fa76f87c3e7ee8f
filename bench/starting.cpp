#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "bench/compare.hpp"
#include "bench/files.hpp"
#include "bench/groups.hpp"
#include "bench/raw_first_result.hpp"
#include "bench/scratch.hpp"
#include "bench/subject.hpp"

namespace bench {
namespace {

/// From the start of one of the benchmark's programs until it has printed the right result. Its exit is not timed.
Seconds time_to_result(const char* name, std::vector<std::string> words) {
  words.insert(words.begin(), own_file(name));
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);

  pid_t child = 0;
  int error = 0;
  std::array<char, 16> line{};
  const Seconds time = time_of([&] {
    error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    close(ends[1]);
    if (error == 0 && read(ends[0], line.data(), line.size() - 1) < 0) line = {};
  });
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) waitpid(child, nullptr, 0);
  close(ends[0]);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + words[0]);
  if (line.data() != std::to_string(first_result) + '\n') throw std::runtime_error(words[0] + " gave a wrong result");
  return time;
}

/// Empty if this build has no such program for the backend.
std::vector<std::string> raw_arguments(gantry::Device device) {
  const std::string& backend = device.backend();
  const std::string ordinal = std::to_string(device.index());
  if (backend == "vulkan") return {backend, ordinal};
  if (backend == "cuda" && !std::filesystem::exists(own_file("step.fatbin"))) return {};
  const std::filesystem::path code = scratch_folder() / "step";
  std::ofstream(code, std::ios::binary) << step_code(device);
  return {backend, ordinal, code, backend == "hip" ? hip_runtime(device) : ""};
}

}  // namespace

Results measure_starting(gantry::Device device) {
  const std::vector<std::string> raw = raw_arguments(device);
  const Round baseline = raw.empty() ? Round() : [&] { return time_to_result("raw-first-result", raw); };
  // From the source where it can be, which the warm-up leaves in the cache.
  const bool compiles = device.supports(gantry::ModuleFormat::cuda);
  const std::string module = compiles ? own_file("step.cu") : module_file("step");
  const Goal goal{std::string("start to first result, from ") + (compiles ? "source" : "a bundle"), "a raw program",
                  1.1};
  const Round ours = [&] { return time_to_result("first-result", {device.id(), module}); };
  Results results{compare(goal, rounds_on(device, 6), ours, baseline)};
  if (device.backend() != "vulkan" || std::getenv("GANTRY_VULKAN_QUEUES") != nullptr) return results;
  setenv("GANTRY_VULKAN_QUEUES", "1", 1);
  results.push_back(
      compare({"the same with GANTRY_VULKAN_QUEUES=1", goal.baseline}, rounds_on(device, 6), ours, baseline));
  unsetenv("GANTRY_VULKAN_QUEUES");
  return results;
}

}  // namespace bench

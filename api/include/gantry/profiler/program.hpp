#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <gantry/profiler/output.hpp>

namespace gantry::profiler {

struct ProgramOptions {
  std::variant<TraceOptions, MetricsOptions, SampleOptions> mode{};
  /// Which device to measure or sample, such as "cuda:1". By default the first that a process opens and that can be.
  std::string device{};
  /// Gets the id of the program's process as that starts, so that it can be sent signals. It must not throw.
  std::function<void(int process)> on_start{};
};

struct ProcessProfile {
  /// The system's id.
  int process = 0;
  /// It has one of these two.
  std::optional<Profile> profile{};
  std::optional<Error> error{};
};

struct ProgramProfile {
  /// How the program ended. It has neither if this process ignores SIGCHLD, or reaps all its children by itself.
  std::optional<int> exit_status{};
  std::optional<int> signal{};
  /// Those that opened a device, by their ids.
  std::vector<ProcessProfile> processes{};
};

/// Runs a program with these arguments and this process's standard streams, and waits for it. It and its children are
/// each profiled from the time that they load Gantry until they exit.
GANTRY_API ProgramProfile profile_program(std::span<const std::string> command, const ProgramOptions& options = {},
                                          Location where = Location::current());

}  // namespace gantry::profiler

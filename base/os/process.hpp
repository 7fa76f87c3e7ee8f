#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gantry::os {

/// A program to run, with no shell between. Its input and output are files in memory, so it needs no writable folder.
struct Command {
  /// An absolute path, and then the arguments.
  std::vector<std::string> words{};
  /// The working directory; this process's if empty.
  std::string folder{};
  std::string_view input{};
  /// The contents of files that the program can open as `path_of_attachment(index)`.
  std::vector<std::string_view> attachments{};
  /// Variables that it does not inherit.
  std::vector<std::string_view> hidden_variables{};
  /// More for it, each as NAME=VALUE.
  std::vector<std::string> added_variables{};
};

std::string path_of_attachment(std::size_t index);

struct Finished {
  /// 128 and more for a signal. Unknown if this process ignores SIGCHLD, or reaps all children by itself.
  std::optional<int> status;
  std::string output;
  std::string errors;
};

/// Waits for the program. Throws `ErrorCode::unavailable` if it cannot be started.
Finished run(const Command& command);

/// It has neither where the status above is unknown.
struct Ending {
  std::optional<int> exit_status{};
  std::optional<int> signal{};
};

/// The same with this process's standard streams, and so with no input or attachments. `on_start` may be empty.
Ending run_in_foreground(const Command& command, const std::function<void(int process)>& on_start);

/// The absolute path of an executable file. A bare name is looked for in the absolute folders of `PATH`. Empty if there
/// is none.
std::string find_program(const std::string& name);

}  // namespace gantry::os

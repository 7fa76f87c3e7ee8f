#include "base/os/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <deque>
#include <system_error>

#include "base/os/file.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"

namespace gantry::os {
namespace {

constexpr std::size_t first_attachment = STDERR_FILENO + 1;

class Spawner {
 public:
  explicit Spawner(const Command& command) : command_(command) {
    posix_spawn_file_actions_init(&actions_);
    posix_spawnattr_init(&attributes_);
  }
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner() {
    posix_spawn_file_actions_destroy(&actions_);
    posix_spawnattr_destroy(&attributes_);
  }

  /// Becomes the child's next descriptor.
  const Descriptor& add_file(std::string_view contents) {
    const Descriptor made(memfd_create("gantry", MFD_CLOEXEC));
    if (!made || !write_all(made, contents) || lseek(made.get(), 0, SEEK_SET) != 0) refuse(errno);
    // Above all of the child's numbers, so that putting one in place never closes another.
    const auto lowest = static_cast<int>(first_attachment + command_.attachments.size());
    const Descriptor& file = files_.emplace_back(fcntl(made.get(), F_DUPFD_CLOEXEC, lowest));
    if (!file) refuse(errno);
    check(posix_spawn_file_actions_adddup2(&actions_, file.get(), static_cast<int>(files_.size() - 1)));
    return file;
  }

  pid_t start() {
    if (!command_.folder.empty()) check(posix_spawn_file_actions_addchdir_np(&actions_, command_.folder.c_str()));
    // The caller may block signals or ignore SIGCHLD, and the child would inherit both.
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    sigaddset(&signals, SIGCHLD);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    std::vector<char*> words(command_.words.size() + 1);
    for (std::size_t i = 0; i < command_.words.size(); ++i) words[i] = const_cast<char*>(command_.words[i].c_str());
    std::vector<char*> variables;
    for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
      const std::string_view entry = *variable;
      if (std::ranges::count(command_.hidden_variables, entry.substr(0, entry.find('='))) == 0)
        variables.push_back(*variable);
    }
    for (const std::string& added : command_.added_variables) variables.push_back(const_cast<char*>(added.c_str()));
    variables.push_back(nullptr);
    pid_t child = 0;
    check(posix_spawn(&child, command_.words.front().c_str(), &actions_, &attributes_, words.data(), variables.data()));
    return child;
  }

  std::string contents_of(const Descriptor& file) const {
    std::optional<std::string> contents = lseek(file.get(), 0, SEEK_SET) == 0 ? read_all(file) : std::nullopt;
    if (!contents) refuse(errno);
    return std::move(*contents);
  }

 private:
  void check(int error) const {
    if (error != 0) refuse(error);
  }

  [[noreturn]] void refuse(int error) const {
    throw Error({ErrorCode::unavailable,
                 text::join("cannot run '", command_.words.front(), "': ", std::generic_category().message(error))});
  }

  const Command& command_;
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
  std::deque<Descriptor> files_;
};

Ending wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) != child) {
    if (errno != EINTR) return {};
  }
  return WIFEXITED(status) ? Ending{.exit_status = WEXITSTATUS(status)} : Ending{.signal = WTERMSIG(status)};
}

bool is_program(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::string path_of_attachment(std::size_t index) { return text::join("/proc/self/fd/", first_attachment + index); }

Finished run(const Command& command) {
  Spawner spawner(command);
  spawner.add_file(command.input);
  const Descriptor& output = spawner.add_file({});
  const Descriptor& errors = spawner.add_file({});
  for (const std::string_view contents : command.attachments) spawner.add_file(contents);
  const Ending ending = wait_for(spawner.start());
  return {ending.signal ? 128 + *ending.signal : ending.exit_status, spawner.contents_of(output),
          spawner.contents_of(errors)};
}

Ending run_in_foreground(const Command& command, const std::function<void(int process)>& on_start) {
  const pid_t child = Spawner(command).start();
  if (on_start) on_start(child);
  return wait_for(child);
}

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return is_program(name) ? absolute_path(name) : "";
  const std::string folders = environment("PATH");
  for (const std::string_view folder : text::split(folders, ':')) {
    if (std::string path = text::join(folder, '/', name); folder.starts_with('/') && is_program(path)) return path;
  }
  return {};
}

}  // namespace gantry::os

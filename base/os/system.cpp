#include "base/os/system.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <random>
#include <system_error>

#include "base/os/file.hpp"
#include "base/text.hpp"

namespace gantry::os {
namespace {

/// A new thread inherits the mask of the one that starts it.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int raised_by_the_thread_itself : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF}) {
      sigdelset(&blocked, raised_by_the_thread_itself);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

}  // namespace

std::string environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

void set_environment(const char* variable, const std::string& value) noexcept { setenv(variable, value.c_str(), 1); }

int process_id() noexcept { return getpid(); }

std::uint32_t thread_id() noexcept { return static_cast<std::uint32_t>(gettid()); }

std::optional<std::size_t> terminal_width(int descriptor) noexcept {
  if (isatty(descriptor) == 0) return std::nullopt;
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

std::optional<bool> environment_switch(const char* variable, bool otherwise) {
  const std::string value = text::lower(text::trim(environment(variable)));
  if (value.empty()) return otherwise;
  if (value == "on" || value == "1" || value == "true" || value == "yes") return true;
  if (value == "off" || value == "0" || value == "false" || value == "no") return false;
  return std::nullopt;
}

std::optional<std::string> read_file(const std::string& path, std::string& error) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::optional<std::string> contents = file ? read_all(file) : std::nullopt;
  if (!contents) error = std::generic_category().message(errno);
  return contents;
}

std::size_t page_bytes() noexcept { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::uint64_t random_number() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

std::thread start_thread(const char* name, std::function<void()> body) {
  const SignalsBlocked blocked;
  return std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    body();
  });
}

void on_fork_in_child(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

}  // namespace gantry::os

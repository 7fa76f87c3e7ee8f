#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <thread>

namespace gantry::os {

/// Empty when unset.
std::string environment(const char* variable);

/// Not safe while another thread reads the environment.
void set_environment(const char* variable, const std::string& value) noexcept;

/// Reads on/off, 1/0, true/false or yes/no in any case, and `otherwise` when unset. Nothing for any other value.
std::optional<bool> environment_switch(const char* variable, bool otherwise);

/// The whole file, or nothing, with the system's reason in `error`.
std::optional<std::string> read_file(const std::string& path, std::string& error);

/// The system's own.
int process_id() noexcept;
std::uint32_t thread_id() noexcept;

/// The columns of the terminal that the descriptor is, or 0 if it does not say. Nothing if it is none.
std::optional<std::size_t> terminal_width(int descriptor) noexcept;

std::size_t page_bytes() noexcept;

/// One that no other process will guess, or draw too.
std::uint64_t random_number();

/// Starts a named thread that takes none of the program's signals.
std::thread start_thread(const char* name, std::function<void()> body);

/// Has `handler` run in the child of every later fork.
void on_fork_in_child(void (*handler)());

/// One turn of a spin loop.
inline void relax() noexcept {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  std::this_thread::yield();
#endif
}

}  // namespace gantry::os

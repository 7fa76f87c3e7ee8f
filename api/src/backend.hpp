#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gantry/detail/handles.hpp>
#include <gantry/error.hpp>

#include "backends/contract/compiler.hpp"
#include "backends/contract/plugin.hpp"

namespace gantry::detail {

struct DeviceSettings;

/// One backend. Its plugin, driver and compiler each start on first use, and a failure to start is remembered.
class Backend {
 public:
  /// `file` is empty if no plugin was found.
  Backend(std::string name, std::string file) : name_(std::move(name)), file_(std::move(file)) {}

  const std::string& name() const noexcept { return name_; }
  /// Whether it is one of those that are tried when no backend is named.
  bool is_standard() const noexcept;
  bool is_installed() const noexcept { return !file_.empty(); }

  // These throw `ErrorCode::unavailable` with the reason.
  backend::Driver& driver();
  backend::Compiler& compiler();
  /// In its primary context.
  DeviceState& open(int index);
  void require_index(int index);

  backend::Compiler* try_compiler();

  Versions versions();
  /// Null if the plugin has none, or does not load.
  const backend::Annotations* annotations() const noexcept;
  /// All but the message.
  ErrorDetails describe(int code, bool of_runtime) const;

  DeviceState& enrol(int index, std::unique_ptr<backend::Device> opened, const DeviceSettings& settings,
                     bool is_separate);
  /// It has ended.
  void forget(const DeviceState& device);
  /// Those that have not, in any context.
  std::vector<DeviceState*> live_devices() const;
  /// Among those. Null if there is none.
  DeviceState* find_by_handle(backend::Handle context) const;

  // Of primary contexts.
  DeviceState* find_open(int index) const;
  bool has_several_open() const noexcept { return has_several_open_; }
  std::vector<DeviceState*> open_devices() const;

 private:
  template <class Part>
  struct Started {
    std::mutex mutex;
    std::unique_ptr<Part> part;
    std::optional<ErrorDetails> failure;
  };

  const backend::Plugin& plugin() const;
  template <class Part, class Start>
  Part* start(Started<Part>& started, const Start& how);
  [[noreturn]] void refuse(const char* part, ErrorDetails failure) const;

  const std::string name_;
  const std::string file_;
  Started<backend::Driver> driver_;
  Started<backend::Compiler> compiler_;
  /// Held for as long as a device takes to start.
  std::mutex opening_;
  // These two are under the registry's lock.
  unsigned separate_contexts_ = 0;
  std::map<int, DeviceState*> devices_;
  std::atomic<bool> has_several_open_{false};
};

/// The one of the process, set up from the environment at first use.
backend::Cache& cache();

/// The standard backends in order of preference, then any other plugin that was found. They are never destroyed.
std::span<const std::unique_ptr<Backend>> all_backends();

/// By its name in any case. `origin` says where the name came from, and `advice` ends the error's message.
Backend& find_backend(std::string_view name, std::string_view origin, std::string_view advice = {});

/// The GPU that `open` would try first, which is not opened.
std::pair<Backend*, int> select_gpu(std::string_view selector);

}  // namespace gantry::detail

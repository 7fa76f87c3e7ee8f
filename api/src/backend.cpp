#include "api/src/backend.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "api/src/context.hpp"
#include "api/src/device_state.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/workers.hpp"
#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"
#include "compile/disk_cache.hpp"

namespace gantry::detail {
namespace {

constexpr auto standard_names = std::to_array<std::string_view>({"cuda", "hip", "vulkan"});
constexpr std::string_view plugin_prefix = "gantry-";

/// Resolved as the library loads: it may have been found by a relative path, and the program may change directory.
const std::string& library_folder() {
  static const auto* const folder = new std::string(os::folder_of_library(&plugin_prefix));
  return *folder;
}
[[maybe_unused]] const std::string& library_folder_at_load = library_folder();

std::vector<std::string> plugin_folders() {
  std::vector<std::string> folders;
  if (!library_folder().empty()) folders.push_back(library_folder() + "/gantry");
  const std::string path = os::environment("GANTRY_PLUGIN_PATH");
  for (const std::string_view folder : text::split(path, ':')) {
    if (folder.starts_with('/')) {
      folders.emplace_back(folder);
    } else {
      log(LogLevel::warning,
          text::join("GANTRY_PLUGIN_PATH: '", folder, "' is ignored, since it is not an absolute path"));
    }
  }
  return folders;
}

struct Registry {
  Registry() : folders(plugin_folders()) {
    os::on_fork_in_child([] { phase = Phase::forked; });
    std::map<std::string, std::string> files;
    for (const std::string& folder : folders) {
      std::error_code unreadable;
      for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
        const std::string stem = entry.path().stem().string();
        if (entry.path().extension() != ".so" || !stem.starts_with(plugin_prefix)) continue;
        files.emplace(text::lower(stem.substr(plugin_prefix.size())), entry.path().string());
      }
    }
    for (const std::string_view name : standard_names) {
      const auto file = files.extract(std::string(name));
      backends.push_back(std::make_unique<Backend>(std::string(name), file ? file.mapped() : ""));
    }
    for (const auto& [name, file] : files) backends.push_back(std::make_unique<Backend>(name, file));
  }

  std::vector<std::string> folders;
  std::vector<std::unique_ptr<Backend>> backends;
  std::mutex mutex;
  /// Those that have been stopped are at the end.
  std::vector<std::unique_ptr<DeviceState>> devices;
  std::size_t stopped = 0;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

/// Registered once for each device, as it is opened. Exit handlers run in reverse, so a device stops before its driver
/// does, and after every static object that was made while it was open.
void stop_latest_device() {
  if (!is_running()) return;
  std::unique_lock lock(registry().mutex);
  DeviceState& device = *registry().devices[registry().devices.size() - ++registry().stopped];
  const bool last = registry().stopped == registry().devices.size();
  lock.unlock();
  device.is_exiting = true;
  if (Watcher* found = watcher(); found != nullptr && !device.is_ending()) found->leaving(device);
  if (last) {
    phase = Phase::exiting;
    stop_workers();
  }
  stop(device);
}

}  // namespace

backend::Cache& cache() {
  static auto* const instance = new compile::DiskCache(compile::DiskCache::settings_from_environment(&log), &log);
  return *instance;
}

std::span<const std::unique_ptr<Backend>> all_backends() { return registry().backends; }

Backend& find_backend(std::string_view name, std::string_view origin, std::string_view advice) {
  const auto found = std::ranges::find(all_backends(), text::lower(text::trim(name)), &Backend::name);
  if (found != all_backends().end()) return **found;
  std::vector<std::string> names;
  for (const auto& backend : all_backends()) names.push_back(backend->name());
  fail(ErrorCode::invalid_argument, origin, " '", name, "' names no backend; use one of ", text::list(names), advice);
}

bool Backend::is_standard() const noexcept { return std::ranges::count(standard_names, name_) != 0; }

const backend::Plugin& Backend::plugin() const {
  if (file_.empty()) {
    fail(ErrorCode::unavailable, "this installation has no plugin ", plugin_prefix, name_, ".so in ",
         text::list(registry().folders));
  }
  const os::SharedLibrary library(file_);
  if (!library) fail(ErrorCode::unavailable, library.error());
  const auto entry = library.find<decltype(&gantry_backend_plugin)>(backend::entry_point);
  if (entry == nullptr) fail(ErrorCode::unavailable, file_, " is not a Gantry plugin");
  const backend::Plugin& found = *entry();
  if (found.version != backend::contract_version) {
    fail(ErrorCode::unavailable, file_, " was built for version ", found.version,
         " of the plugin contract, but this library has ", backend::contract_version, "; take both from one build");
  }
  return found;
}

template <class Part, class Start>
Part* Backend::start(Started<Part>& started, const Start& how) {
  const std::lock_guard lock(started.mutex);
  try {
    if (!started.part && !started.failure) check(how(plugin(), started.part));
  } catch (const Error& error) {
    started.failure = error.details();
  }
  return started.part.get();
}

void Backend::refuse(const char* part, ErrorDetails failure) const {
  failure.code = ErrorCode::unavailable;
  failure.message = text::join("the ", name_, ' ', part, " cannot start: ", failure.message);
  throw Error(std::move(failure));
}

backend::Driver& Backend::driver() {
  auto* driver =
      start(driver_, [](const backend::Plugin& found, auto& part) { return found.start_driver(&log, cache(), part); });
  if (driver == nullptr) refuse("backend", driver_.failure.value_or(ErrorDetails{}));
  return *driver;
}

backend::Compiler* Backend::try_compiler() {
  return start(compiler_, [](const backend::Plugin& found, auto& part) { return found.start_compiler(cache(), part); });
}

backend::Compiler& Backend::compiler() {
  auto* compiler = try_compiler();
  if (compiler == nullptr) refuse("compiler", compiler_.failure.value_or(ErrorDetails{}));
  return *compiler;
}

void Backend::require_index(int index) {
  const auto listed = driver().devices();
  if (static_cast<std::size_t>(index) >= listed.size()) {
    std::vector<std::string> names;
    for (const DeviceProperties& device : listed)
      names.push_back(text::join(name_, ':', names.size(), " (", device.name, ')'));
    fail(ErrorCode::unavailable, "there is no device ", name_, ':', index, "; the backend has ", text::list(names));
  }
}

DeviceState& Backend::open(int index) {
  require_index(index);
  const std::lock_guard lock(opening_);
  if (DeviceState* device = find_open(index)) {
    if (!device->is_ending() && device->driver->is_intact()) return *device;
    end_device(*device, Outlook::goes);
  }

  const DeviceSettings settings = DeviceSettings::from_environment();
  std::unique_ptr<backend::Device> opened;
  if (const backend::Status status = driver().open(static_cast<std::size_t>(index), opened); !status.ok()) {
    refuse(text::join("device ", index).c_str(), std::move(status.failure()));
  }
  return enrol(index, std::move(opened), settings, false);
}

DeviceState& Backend::enrol(int index, std::unique_ptr<backend::Device> opened, const DeviceSettings& settings,
                            bool is_separate) {
  std::unique_lock lock(registry().mutex);
  auto state =
      std::make_unique<DeviceState>(*this, index, std::move(opened), settings, is_separate ? ++separate_contexts_ : 0);
  auto& all = registry().devices;
  DeviceState& device = **all.insert(all.end() - static_cast<std::ptrdiff_t>(registry().stopped), std::move(state));
  if (!is_separate) devices_.emplace(index, &device);
  has_several_open_ = devices_.size() > 1;
  lock.unlock();
  // First, so that the device stops before any library that this loads.
  if (Watcher* found = watcher()) found->opened(device);
  std::atexit(&stop_latest_device);
  return device;
}

void Backend::forget(const DeviceState& device) {
  const std::lock_guard lock(registry().mutex);
  std::erase_if(devices_, [&](const auto& entry) { return entry.second == &device; });
  has_several_open_ = devices_.size() > 1;
}

std::vector<DeviceState*> Backend::live_devices() const {
  const std::lock_guard lock(registry().mutex);
  std::vector<DeviceState*> devices;
  for (const auto& device : registry().devices) {
    if (&device->backend == this && !device->is_ending()) devices.push_back(device.get());
  }
  return devices;
}

DeviceState* Backend::find_by_handle(backend::Handle context) const {
  for (DeviceState* device : live_devices()) {
    if (device->driver->native_handle(0) == context) return device;
  }
  return nullptr;
}

DeviceState* Backend::find_open(int index) const {
  const std::lock_guard lock(registry().mutex);
  const auto found = devices_.find(index);
  return found != devices_.end() ? found->second : nullptr;
}

std::vector<DeviceState*> Backend::open_devices() const {
  const std::lock_guard lock(registry().mutex);
  std::vector<DeviceState*> devices;
  devices.reserve(devices_.size());
  for (const auto& [index, device] : devices_) devices.push_back(device);
  return devices;
}

Versions Backend::versions() {
  Versions versions;
  if (!is_installed()) return versions;
  if (const auto read = plugin().read_versions) read(cache(), versions);
  std::string names;
  // The last that it names is the one for CUDA C++.
  if (backend::Compiler* found = try_compiler(); found != nullptr && found->version(names).ok())
    versions.compiler = text::find_version(std::string_view(names).substr(names.rfind(',') + 1));
  return versions;
}

const backend::Annotations* Backend::annotations() const noexcept {
  try {
    return is_installed() ? plugin().annotations : nullptr;
  } catch (const std::exception&) {
    return nullptr;
  }
}

ErrorDetails Backend::describe(int code, bool of_runtime) const {
  ErrorDetails details;
  const backend::Status status = backend::guarded([&] {
    const auto describe = plugin().describe;
    if (describe == nullptr) fail(ErrorCode::unavailable, "the plugin knows no codes");
    check(describe(cache(), code, of_runtime, details));
  });
  if (status.ok()) return details;
  return {.native = {code, text::join(name_, " error ", code), "not described, since " + status.failure().message}};
}

}  // namespace gantry::detail

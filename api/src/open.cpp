#include <algorithm>

#include <optional>
#include <vector>

#include <gantry/device.hpp>

#include "api/src/backend.hpp"
#include "api/src/entry.hpp"
#include "base/os/system.hpp"

namespace gantry {

using namespace detail;

namespace {

struct Selection {
  Backend* backend;
  std::optional<int> index;
};

/// `origin` says where the text came from.
Selection parse_selector(std::string_view selector, std::string_view origin) {
  const std::size_t colon = selector.find(':');
  const std::string name = text::lower(text::trim(selector.substr(0, colon)));
  const auto found = std::ranges::find(all_backends(), name, &Backend::name);
  if (found == all_backends().end()) {
    std::vector<std::string> names;
    for (const auto& backend : all_backends()) names.push_back(backend->name());
    fail(ErrorCode::invalid_argument, origin, " '", selector, "' names no backend; use one of ", text::list(names),
         ", with :index after it for a particular device");
  }
  if (colon == std::string_view::npos) return {found->get(), std::nullopt};
  std::string_view digits = text::trim(selector.substr(colon + 1));
  const std::optional<int> index = text::take_number(digits);
  if (!index || !digits.empty()) {
    fail(ErrorCode::invalid_argument, origin, " '", selector, "' needs a device's number after the colon, as in ", name,
         ":0");
  }
  return {found->get(), index};
}

/// Discrete, integrated, other, software; and otherwise in the backend's own order.
std::vector<int> by_preference(Backend& backend) {
  const auto devices = backend.driver().devices();
  std::vector<int> order;
  for (const DeviceKind kind :
       {DeviceKind::discrete, DeviceKind::integrated, DeviceKind::other, DeviceKind::software}) {
    for (std::size_t i = 0; i < devices.size(); ++i) {
      if (devices[i].kind == kind) order.push_back(static_cast<int>(i));
    }
  }
  return order;
}

/// The backend's best device that starts. Warns of each that is passed over, and throws if that is all of them.
DeviceState& open_best_of(Backend& backend) {
  const std::vector<int> order = by_preference(backend);
  for (std::size_t i = 0; i + 1 < order.size(); ++i) {
    try {
      return backend.open(order[i]);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable) throw;
      log(LogLevel::warning, text::summary(error.details()));
    }
  }
  return backend.open(order.back());
}

DeviceState& open_best() {
  std::vector<std::string> reasons;
  for (const auto& backend : all_backends()) {
    bool has_devices = false;
    try {
      has_devices = backend->is_standard() && !backend->driver().devices().empty();
      if (has_devices) return open_best_of(*backend);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable) throw;
      reasons.push_back(text::summary(error.details()));
      if (has_devices) log(LogLevel::warning, reasons.back());
    }
  }
  fail(ErrorCode::unavailable, "no device is available:\n  ", text::list(reasons, "\n  "));
}

BackendInfo describe(Backend& backend) {
  BackendInfo info{backend.name()};
  try {
    const backend::Driver& driver = backend.driver();
    info.driver_version = driver.version();
    info.devices.assign(driver.devices().begin(), driver.devices().end());
  } catch (const Error& error) {
    info.unavailable = text::summary(error.details());
  }
  try {
    info.compiler_version = backend.compiler().version();
  } catch (const Error& error) {
    info.compiler_unavailable = text::summary(error.details());
  }
  return info;
}

}  // namespace

Device open(std::string_view selector, Location where) {
  return enter(where, [&] {
    const bool given = !text::trim(selector).empty();
    const std::string chosen = given ? std::string(selector) : os::environment("GANTRY_BACKEND");
    if (text::trim(chosen).empty()) return Device(&open_best());
    const auto [backend, index] = parse_selector(chosen, given ? "the selector" : "GANTRY_BACKEND");
    return Device(index ? &backend->open(*index) : &open_best_of(*backend));
  });
}

std::vector<BackendInfo> backends(Location where) {
  return enter(where, [] {
    std::vector<BackendInfo> result;
    for (const auto& backend : all_backends()) result.push_back(describe(*backend));
    return result;
  });
}

}  // namespace gantry

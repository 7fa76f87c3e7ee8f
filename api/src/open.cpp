#include <algorithm>
#include <numeric>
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

/// Indices, best first: discrete, integrated, other, software; and otherwise in the backend's own order.
std::vector<int> by_preference(Backend& backend) {
  const auto devices = backend.driver().devices();
  std::vector<int> order(devices.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int index) {
    const DeviceKind kind = devices[static_cast<std::size_t>(index)].kind;
    return kind == DeviceKind::discrete ? 0 : kind == DeviceKind::integrated ? 1 : kind == DeviceKind::other ? 2 : 3;
  });
  return order;
}

DeviceState& open_best() {
  std::vector<std::string> reasons;
  for (const auto& backend : all_backends()) {
    if (!backend->is_standard()) continue;
    std::vector<int> order;
    try {
      order = by_preference(*backend);
    } catch (const Error& error) {
      reasons.push_back(text::summary(error.details()));
    }
    for (const int index : order) {
      try {
        return backend->open(index);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::unavailable) throw;
        log(LogLevel::warning, reasons.emplace_back(text::summary(error.details())) + "; trying the next device");
      }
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
    return Device(&backend->open(index ? *index : by_preference(*backend).front()));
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

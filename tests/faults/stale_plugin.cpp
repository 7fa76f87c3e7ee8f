// A plugin from another version of Gantry. Calling it would crash.

#include "backends/contract/plugin.hpp"

const gantry::backend::Plugin* gantry_backend_plugin() noexcept {
  static constexpr gantry::backend::Plugin plugin{gantry::backend::contract_version + 1, nullptr, nullptr};
  return &plugin;
}

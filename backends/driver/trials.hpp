#pragma once

#include "backends/contract/module.hpp"
#include "base/os/system.hpp"

namespace gantry::driver {

/// Whether an input of a link must first be tried in another process, since the vendor's linker may crash on damage.
inline bool needs_trial(const backend::Code& input) {
  constexpr const char* variable = "GANTRY_LINK_TRIALS";
  const std::optional<bool> wanted = os::environment_switch(variable, true);
  if (!wanted)
    backend::fail(ErrorCode::invalid_argument, variable, " is '", os::environment(variable), "'; use on or off");
  return *wanted && input.may_be_damaged && input.format != ModuleFormat::ptx;
}

}  // namespace gantry::driver

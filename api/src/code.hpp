#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gantry/device.hpp>

#include "backends/contract/compiler.hpp"
#include "compile/build.hpp"

// From what a program has, a source, a binary or a bundle, to what a device loads.
namespace gantry::detail {

class Backend;

backend::Code read_code(std::string_view path, const ModuleOptions& options);

compile::Built build(Backend& backend, const backend::Code& source, const ModuleOptions& options,
                     std::string_view architecture, ModuleFormat output);

struct Loadable {
  backend::Code code;
  /// The names of instantiations, as they were asked for, with their symbols.
  std::vector<std::pair<std::string, std::string>> instantiations{};
  std::string log{};
};

/// Code from memory may come with no name.
Loadable prepare(DeviceState& device, backend::Code code, const ModuleOptions& options);

/// Whether `prepare` takes the format.
bool takes(DeviceState& device, ModuleFormat format);

}  // namespace gantry::detail

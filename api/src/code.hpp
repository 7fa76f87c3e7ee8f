#pragma once

#include <span>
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

constexpr std::string_view instantiation_advice =
    "; name a template's instances when its source is compiled: in ModuleOptions::instantiations, or for a bundle "
    "with --instantiate or CMake's INSTANTIATE";

inline std::string_view as_text(std::span<const std::byte> image) {
  return {reinterpret_cast<const char*>(image.data()), image.size()};
}

backend::Code read_code(std::string_view path, const ModuleOptions& options);

compile::Built build(Backend& backend, const backend::Code& source, const ModuleOptions& options,
                     std::string_view architecture, ModuleFormat output, bool relocatable);

struct Loadable {
  backend::Code code;
  /// The names of instantiations, as they were asked for, with their symbols.
  std::vector<std::pair<std::string, std::string>> instantiations{};
  std::string log{};
  std::vector<Finding> findings{};
  /// PTX with no settings to enforce is not read until someone asks for its findings.
  bool awaits_lints = false;
};

/// Whether they are not the defaults. Throws if the device cannot heed them.
bool has_jit_options(const DeviceState& device, const JitOptions& options);

/// What the code is wanted for.
struct Use {
  bool linking = false;
  /// Whether source is to become PTX, for the driver's assembler.
  bool assembling = false;
};

/// Code from memory may come with no name.
Loadable prepare(DeviceState& device, backend::Code code, const ModuleOptions& options, Use use = {});

/// Whether `prepare` takes the format.
bool takes(DeviceState& device, ModuleFormat format);

}  // namespace gantry::detail

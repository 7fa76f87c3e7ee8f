#pragma once

#include <functional>
#include <string_view>

#include <gantry/properties.hpp>

namespace gantry::compile {

/// Whether the tables of a binary module lie within it, and refer only to what is there. Drivers take such modules
/// without a length, and trust them. SPIR-V and bundles are checked in full by their readers.
bool is_intact(ModuleFormat format, std::string_view bytes);

/// The same of what a fatbin holds compressed. That takes time, so it looks only at what the driver will choose: the
/// entries of the highest rating above 0.
bool unpacks_intact(std::string_view fatbin, const std::function<int(std::string_view architecture)>& rate);

}  // namespace gantry::compile

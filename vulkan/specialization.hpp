#pragma once

#include <span>
#include <string>

#include <gantry/specialization.hpp>

#include "vulkan/spirv.hpp"

namespace gantry::vulkan {

/// Makes them the defaults of a valid module, and refuses one that it lacks or whose type does not fit. Returns the
/// first word of each.
Constants apply_constants(Words& module, std::span<const SpecializationConstant> constants, const std::string& name);

}  // namespace gantry::vulkan

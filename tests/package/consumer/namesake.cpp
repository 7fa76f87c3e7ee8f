#include "namesake.hpp"

#include "scale.gantry.hpp"

std::span<const std::byte> namesake() { return mine::scale(); }

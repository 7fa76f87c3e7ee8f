#pragma once

#include <cstddef>
#include <span>

/// What the library's `mine::scale()` gives.
std::span<const std::byte> namesake();

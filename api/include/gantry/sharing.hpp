#pragma once

#include <array>
#include <cstddef>

// Plain bytes, to send to another process of the same user by any means. It opens them on the same GPU, under the same
// backend.
namespace gantry {

struct MemoryHandle {
  std::array<std::byte, 256> bytes{};
};

struct EventHandle {
  std::array<std::byte, 256> bytes{};
};

}  // namespace gantry

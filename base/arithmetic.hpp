#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace gantry {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t divisor) noexcept {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) noexcept {
  return divide_up(value, multiple) * multiple;
}

/// Makes `counter` at least `value`.
inline void raise_to(std::atomic<std::uint64_t>& counter, std::uint64_t value) noexcept {
  std::uint64_t known = counter.load();
  while (known < value && !counter.compare_exchange_weak(known, value)) {
  }
}

}  // namespace gantry

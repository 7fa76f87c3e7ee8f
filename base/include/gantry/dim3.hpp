#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <string>

#include <gantry/error.hpp>

namespace gantry {
namespace detail {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

[[noreturn]] GANTRY_API void throw_bad_extent(const std::string& value, std::uint64_t most);

template <std::unsigned_integral To, Integer From>
constexpr To checked_extent(From value) {
  constexpr To most = std::numeric_limits<To>::max();
  if constexpr (std::signed_integral<From>) {
    if (value < 0) throw_bad_extent(std::to_string(value), most);
  }
  if constexpr (sizeof(From) > sizeof(To)) {
    if (static_cast<std::uint64_t>(value) > most) throw_bad_extent(std::to_string(value), most);
  }
  return static_cast<To>(value);
}

}  // namespace detail

/// One to three extents of any integer type. A negative one, or one past 32 bits, throws.
struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  constexpr Dim3() noexcept = default;

  template <detail::Integer X, detail::Integer Y = int, detail::Integer Z = int>
  constexpr Dim3(X width, Y height = 1, Z depth = 1)
      : x(detail::checked_extent<std::uint32_t>(width)),
        y(detail::checked_extent<std::uint32_t>(height)),
        z(detail::checked_extent<std::uint32_t>(depth)) {}

  friend constexpr bool operator==(const Dim3&, const Dim3&) noexcept = default;
};

}  // namespace gantry

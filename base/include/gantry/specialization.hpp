#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

namespace gantry {

/// A value for the constant that GLSL or SPIR-V declares with this id. An integer must fit the declared type, and a
/// floating-point number is rounded to it.
struct SpecializationConstant {
  enum class Kind { boolean, signed_integer, unsigned_integer, floating };

  template <std::same_as<bool> T>
  constexpr SpecializationConstant(std::uint32_t constant_id, T value) noexcept
      : id(constant_id), kind(Kind::boolean), bits(value ? 1 : 0) {}
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  constexpr SpecializationConstant(std::uint32_t constant_id, T value) noexcept
      : id(constant_id),
        kind(std::signed_integral<T> ? Kind::signed_integer : Kind::unsigned_integer),
        bits(static_cast<std::uint64_t>(value)) {}
  template <std::floating_point T>
  constexpr SpecializationConstant(std::uint32_t constant_id, T value) noexcept
      : id(constant_id), kind(Kind::floating), bits(std::bit_cast<std::uint64_t>(static_cast<double>(value))) {}

  std::uint32_t id;
  Kind kind;
  /// Of a 64-bit integer, or a `double`.
  std::uint64_t bits;
};

}  // namespace gantry

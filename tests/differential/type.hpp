#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <sstream>
#include <string>

namespace differential {

/// Any value, in the low bits.
using Bits = std::uint64_t;
/// Wide enough that no integer instruction overflows before its result is cut or clamped.
__extension__ using Integer = __int128;

template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

struct Type {
  /// 'b', 'u', 's', 'f', or 'p' for a predicate.
  char kind = 'b';
  unsigned width = 32;

  friend bool operator==(Type, Type) = default;
  friend std::ostream& operator<<(std::ostream& out, Type type) {
    return type.kind == 'p' ? out << ".pred" : out << '.' << type.kind << type.width;
  }

  bool is_float() const { return kind == 'f'; }
  bool is_signed() const { return kind == 's'; }
  unsigned bytes() const { return width / 8; }
  Bits mask() const { return ~Bits{0} >> (64 - width); }
  Bits sign() const { return Bits{1} << (width - 1); }
  /// The type of the narrowest register that holds this one.
  Type held_in() const { return kind == 'p' || is_float() ? *this : Type{'b', std::max(width, 16U)}; }

  Integer integer(Bits bits) const {
    const Integer value = bits & mask();
    return is_signed() && (bits & sign()) != 0 ? value - (Integer{1} << width) : value;
  }
  Integer least() const { return is_signed() ? integer(sign()) : 0; }
  Integer most() const { return is_signed() ? mask() >> 1 : mask(); }
  Bits saturate(Integer value) const { return static_cast<Bits>(std::clamp(value, least(), most())); }

  double real(Bits bits) const {
    return width == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
  }
  /// Rounds in the current mode.
  Bits encode(long double value) const {
    return width == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                       : std::bit_cast<Bits>(static_cast<double>(value));
  }
  unsigned fraction_width() const { return width == 32 ? 23 : 52; }
  Bits least_normal() const { return Bits{1} << fraction_width(); }
  Bits magnitude(Bits bits) const { return bits & (sign() - 1); }
  bool is_nan(Bits bits) const { return is_float() && std::isnan(real(bits)); }
  bool is_denormal(Bits bits) const { return is_float() && magnitude(bits) != 0 && magnitude(bits) < least_normal(); }
  Bits flush(Bits bits) const { return is_denormal(bits) ? bits & sign() : bits; }
};

inline constexpr Type pred{'p', 1};
inline constexpr Type b8{'b', 8}, b16{'b', 16}, b32{'b', 32}, b64{'b', 64};
inline constexpr Type u8{'u', 8}, u16{'u', 16}, u32{'u', 32}, u64{'u', 64};
inline constexpr Type s8{'s', 8}, s16{'s', 16}, s32{'s', 32}, s64{'s', 64};
inline constexpr Type f32{'f', 32}, f64{'f', 64};

}  // namespace differential

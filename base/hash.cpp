#include "base/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

namespace gantry {

std::string Digest::hex() const {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  for (const char byte : bytes) {
    result += digits[static_cast<unsigned char>(byte) / 16];
    result += digits[static_cast<unsigned char>(byte) % 16];
  }
  return result;
}

Digest digest_of(std::string_view bytes) noexcept {
  XXH128_canonical_t canonical{};
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
  return std::bit_cast<Digest>(canonical);
}

void Hasher::add_one(std::string_view bytes) noexcept {
  const std::array pair{state_, digest_of(bytes)};
  state_ = digest_of({reinterpret_cast<const char*>(pair.data()), sizeof pair});
}

}  // namespace gantry

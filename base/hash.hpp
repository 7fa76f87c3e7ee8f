#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace gantry {

/// XXH3 of 128 bits, most significant byte first. It tells contents apart, but does not withstand a forger.
struct Digest {
  std::array<char, 16> bytes{};

  std::string_view view() const noexcept { return {bytes.data(), bytes.size()}; }
  std::string hex() const;
  friend bool operator==(const Digest&, const Digest&) noexcept = default;
};

Digest digest_of(std::string_view bytes) noexcept;

/// The digest of a sequence of values. Where one ends and the next starts counts too.
class Hasher {
 public:
  template <class... Values>
  Hasher& add(const Values&... values) noexcept {
    (add_one(values), ...);
    return *this;
  }

  const Digest& digest() const noexcept { return state_; }

 private:
  void add_one(std::string_view bytes) noexcept;
  void add_one(const char* text) noexcept { add_one(std::string_view(text)); }
  void add_one(const std::string& text) noexcept { add_one(std::string_view(text)); }
  void add_one(const Digest& digest) noexcept { add_one(digest.view()); }

  template <std::integral T>
  void add_one(T number) noexcept {
    add_one(std::array{static_cast<std::uint64_t>(number)});
  }

  /// An array, a vector or a span of any of these.
  template <class Range>
    requires requires(const Range& range) { std::data(range); }
  void add_one(const Range& range) noexcept {
    if constexpr (std::integral<std::remove_cvref_t<decltype(*std::data(range))>>) {
      add_one(std::string_view(reinterpret_cast<const char*>(std::data(range)),
                               std::size(range) * sizeof *std::data(range)));
    } else {
      add_one(std::size(range));
      for (const auto& value : range) add_one(value);
    }
  }

  Digest state_;
};

}  // namespace gantry

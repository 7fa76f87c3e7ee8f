#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "bench/groups.hpp"

// The contents of large copies, which are checked by a word in each page.
namespace bench {

constexpr std::size_t page_words = 4096 / sizeof(std::uint64_t);

/// Those of 1 GiB, where there is room.
inline std::size_t large_words(gantry::Device device) {
  const std::size_t wanted = std::size_t{is_software(device) ? 16U : 1024U} << 20U;
  return std::bit_floor(std::min(wanted, device.memory_info().free_bytes / 4)) / sizeof(std::uint64_t);
}

inline void write_pattern(std::span<std::uint64_t> words, std::uint64_t seed = 0) {
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = (i + seed) * 0x9E3779B97F4A7C15;
}

inline void mark_pages(std::span<std::uint64_t> words, std::uint64_t mark) {
  for (std::size_t i = page_words - 1; i < words.size(); i += page_words) words[i] = mark * i;
}

inline bool has_marks(std::span<const std::uint64_t> words, std::uint64_t mark) {
  for (std::size_t i = page_words - 1; i < words.size(); i += page_words) {
    if (words[i] != mark * i) return false;
  }
  return true;
}

}  // namespace bench

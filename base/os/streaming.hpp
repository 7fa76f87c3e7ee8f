#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace gantry::os {

/// As `memcpy`, but whole lines of the target are neither fetched into the processor's cache nor left there. With
/// `DemotesSource`, the source's lines then leave this core's cache for the shared one, on processors that can do so.
template <bool DemotesSource>
void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes) noexcept {
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t line = 64;
  done = std::min(bytes, (line - reinterpret_cast<std::uintptr_t>(to) % line) % line);
  std::memcpy(to, from, done);
  const std::size_t start = done;
  for (const std::size_t end = done + (bytes - done) / line * line; done < end; done += line) {
    for (std::size_t at = done; at < done + line; at += sizeof(__m128i))
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    // Well behind the loads. Other processors read the instruction as a no-op.
    constexpr std::size_t lag = 4 * line;
    if (DemotesSource && done >= start + lag) asm volatile("cldemote %0" : : "m"(from[done - lag]));
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace gantry::os

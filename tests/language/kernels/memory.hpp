#pragma once

#include "portable.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): kernels have no std::array.

/// Arrays of each width, which indices that are not known until now keep out of registers.
PORTABLE Word use_local_arrays(Word seed) {
  unsigned char bytes[13] = {1, 2, 3};
  short halves[7] = {};
  Word words[40] = {};
  Long longs[5] = {5, 4, 3, 2, 1};
  Word state = seed;
#ifdef __CUDACC__
#pragma unroll
#endif
  for (int turn = 0; turn < 12; ++turn) {
    bytes[state % 13] = static_cast<unsigned char>(state >> 8U);
    halves[state % 7] = static_cast<short>(state >> 9U);
    words[state % 40] += state;
    longs[state % 5] *= state | 1U;
    // Any object may be read and written as bytes.
    reinterpret_cast<unsigned char*>(longs)[(state >> 4U) % sizeof longs] ^= 0x5AU;
    state = mix(state, bytes[(state >> 16U) % 13] + static_cast<Word>(halves[(state >> 17U) % 7]));
    state = mix(state, words[(state >> 16U) % 40] + static_cast<Word>(longs[(state >> 17U) % 5] >> 13U));
  }
  return state;
}

struct Optional {
  const Word* target;
};

struct Medium {
  unsigned char bytes[21];
  short halves[9];
  Long longs[8];
  float reals[24];
};
static_assert(sizeof(Medium) == 200);

PORTABLE Long pick(const Medium& medium, Word index) {
  return medium.bytes[index % 21] + static_cast<Long>(medium.halves[index % 9]) + medium.longs[index % 8] +
         static_cast<Long>(medium.reals[index % 24]);
}

constexpr Word largest_words = 1022;

struct Largest {
  Word* out;
  Word words[largest_words];
};
static_assert(sizeof(Largest) == 4096);

// NOLINTEND(modernize-avoid-c-arrays)

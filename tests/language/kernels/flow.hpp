#pragma once

#include "portable.hpp"

// Each function writes to `trace` on its way, which keeps the compiler from turning its branches into selections.

PORTABLE Word loops(Word seed, volatile Word* trace) {
  Word state = seed;
  for (Word i = 0; i < seed % 7; ++i) {
    if ((state & 3U) == 0) {
      state = mix(state, 1);
      continue;
    }
    Word turns = 0;
    do {
      state = mix(state, i);
      if (state % 11 == 0) break;
      while (state % 3 == 0 && ++turns < 20) *trace = state = mix(state, turns);
      ++turns;
    } while (turns < state % 9 || (state % 5 == 0 && turns < 30));
    if (state % 13 == 0) return ~state;
    if (state % 17 == 0) break;
  }
  return state;
}

PORTABLE Word choose(Word selector, Word state, volatile Word* trace) {
  switch (selector) {
    case 0:
      *trace = state = mix(state, 10);
      [[fallthrough]];
    case 1:
      *trace = state = mix(state, 11);
      break;
    case 2:
    case 9:
      if (state % 3 == 0) break;
      *trace = state + 12;
      [[fallthrough]];
    case 3:
      return state * 13;
    case 4:
      switch (state >> 30U) {
        case 0:
          return state + 14;
        case 2:
          *trace = 15;
          break;
        default:
          state ^= 16;
      }
      [[fallthrough]];
    default:
      *trace = state = mix(state, 17);
      [[fallthrough]];
    case 7:
      state += 18;
  }
  return mix(state, selector);
}

PORTABLE Word switches(Word seed, volatile Word* trace) {
  return choose(seed / 12 % 12, choose(seed % 12, seed, trace), trace);
}

PORTABLE Word jumps(Word seed, volatile Word* trace) {
  Word state = seed;
  for (Word i = 0; i < 2 + seed % 3; ++i) {
    for (Word j = 0; j < 1 + state % 4; ++j) {
      for (Word k = 0; k < 1 + seed % 5; ++k) {
        *trace = state = mix(state, 100 * i + 10 * j + k);
        if (state % 41 == 0) goto failed;
        if (state % 37 == 0) goto done;
        if (state % 7 == 0) goto next_row;
      }
      state = mix(state, 1);
    }
    *trace = state = mix(state, 2);
  next_row:
    state = mix(state, 3);
  }
  state = mix(state, 4);
failed:
  *trace = state = mix(state, 5);
done:
  return state;
}

#define TEN_TIMES(text) text text text text text text text text text text
#define HUNDRED_TIMES(text) TEN_TIMES(TEN_TIMES(text))

PORTABLE Word returns(Word seed, volatile Word* trace) {  // NOLINT(readability-function-size)
  Word state = seed;
  Word depth = 0;
  HUNDRED_TIMES(*trace = state = mix(state, 1); if (++depth == seed % 211) return state + depth;
                *trace = state = mix(state, 2); if (++depth == seed % 211) return state - depth;)
  return state;
}

// clang-format off
#define OPEN_IF if (++depth != seed % 107) { *trace = state = mix(state, depth);
#define CLOSE_IF *trace = state = mix(state, 7); } else { *trace = state += 3; }
// clang-format on

PORTABLE Word nests(Word seed, volatile Word* trace) {  // NOLINT(readability-function-size)
  Word state = seed;
  Word depth = 0;
  HUNDRED_TIMES(OPEN_IF)
  HUNDRED_TIMES(CLOSE_IF)
  return state;
}

struct Parcel {
  unsigned char tag;
  Long wide;
  short narrow[3];  // NOLINT(modernize-avoid-c-arrays)
  float real;
};

OUTLINED short halve(signed char value, bool negate) { return static_cast<short>(negate ? -value / 2 : value / 2); }

OUTLINED Parcel repack(Parcel parcel, Word salt, Word& calls) {
  ++calls;
  if (salt % 5 == 0) return parcel;
  parcel.narrow[salt % 3] = halve(static_cast<signed char>(parcel.tag), salt % 2 == 0);
  parcel.wide = parcel.wide * salt + parcel.tag++;
  parcel.real += 0.5F;
  return parcel;
}

OUTLINED Word digest(const Parcel& parcel) {
  Word state = mix(static_cast<Word>(parcel.wide >> 20U), parcel.tag + static_cast<Word>(2 * parcel.real));
  for (const short narrow : parcel.narrow) state = mix(state, static_cast<Word>(narrow));
  return state;
}

PORTABLE Word calls(Word seed, volatile Word* trace) {
  Word count = 0;
  const Parcel first{static_cast<unsigned char>(seed), Long{seed} << 9U, {-1, 2, -3}, 4};
  Parcel second = repack(first, seed >> 8U, count);
  if (seed % 3 != 0) second = repack(repack(second, seed >> 12U, count), seed >> 16U, count);
  *trace = count;
  return mix(digest(first), digest(second));
}

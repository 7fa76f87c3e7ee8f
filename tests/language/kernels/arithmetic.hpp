#pragma once

#include "portable.hpp"

constexpr Word operator_count = 24;

// NOLINTBEGIN(bugprone-signed-char-misuse): sign extension is under test.

template <class T, class Value>
PORTABLE void put(Long*& out, Value value) {
  *out++ = static_cast<Long>(static_cast<T>(value));
}

/// C++'s operators, kept from what the language leaves undefined.
template <class T>
PORTABLE void apply_operators(Long*& out, Long first, Long second) {
  const auto a = static_cast<T>(first);
  const auto b = static_cast<T>(second);
  const auto wide_a = static_cast<Long>(a);
  const auto wide_b = static_cast<Long>(b);
  const auto shift = static_cast<Word>(wide_b % (8 * sizeof(T)));
  const bool divides = b != 0 && b != static_cast<T>(-1);
  put<T>(out, wide_a + wide_b);
  put<T>(out, wide_a - wide_b);
  put<T>(out, wide_a * wide_b);
  put<T>(out, wide_a * wide_b + wide_a);
  put<T>(out, -wide_a);
  put<T>(out, divides ? a / b : 0);
  put<T>(out, divides ? b % (a == 0 || a == static_cast<T>(-1) ? b : a) : 0);
  put<T>(out, a / 7);
  put<T>(out, a % 10);
  put<T>(out, a / 16);
  put<T>(out, a & b);
  put<T>(out, a | b);
  put<T>(out, a ^ b);
  put<T>(out, ~a);
  put<T>(out, wide_a << shift);
  put<T>(out, a >> shift);
  put<T>(out, a >> 3 & 0x1F);
  put<T>(out, a < b ? a : b);
  put<T>(out, a > b ? a : b);
  put<T>(out, (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b && a > 5) + 16 * (a >= b || b < 9));
  *out++ = wide_a * wide_b;
  *out++ = static_cast<Long>(static_cast<signed char>(a));
  *out++ = static_cast<Long>(static_cast<short>(b));
  *out++ = static_cast<Long>(static_cast<int>(a)) + (wide_b & 0xFFFFFFFFU);
}

// NOLINTEND(bugprone-signed-char-misuse)

constexpr Word integer_type_count = 8;

PORTABLE void apply_operators_of_each_type(Long* out, Long a, Long b) {
  apply_operators<signed char>(out, a, b);
  apply_operators<unsigned char>(out, a, b);
  apply_operators<short>(out, a, b);
  apply_operators<unsigned short>(out, a, b);
  apply_operators<int>(out, a, b);
  apply_operators<Word>(out, a, b);
  apply_operators<long long>(out, a, b);
  apply_operators<Long>(out, a, b);
}

#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {

using Seconds = std::chrono::duration<double>;

template <class Body>
Seconds time_of(const Body& body) {
  const auto start = std::chrono::steady_clock::now();
  body();
  return std::chrono::steady_clock::now() - start;
}

inline Seconds median(std::vector<Seconds> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace bench

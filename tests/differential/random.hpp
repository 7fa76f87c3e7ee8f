#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace differential {

/// SplitMix64. The standard's distributions differ between libraries, and a seed must mean one kernel everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t value = state_ += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
  }

  unsigned below(std::uint64_t limit) { return static_cast<unsigned>(bits() % limit); }
  unsigned between(unsigned least, unsigned most) { return least + below(most - least + 1); }
  bool chance(unsigned percent) { return below(100) < percent; }

  template <class Range>
  auto pick(const Range& choices) {
    return std::data(choices)[below(std::size(choices))];
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace differential

// The shipped warp functions on an emulated wave, against CUDA's rules for one warp of 32 lanes at a time.
#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <random>
#include <vector>

#include "tests/lanes/wave.hpp"
#include "tests/support/catch.hpp"

// After the emulated instructions, which it calls.
#include <gantry_device/warp.h>

namespace {

using Long = unsigned long long;

constexpr int wave_lanes = __GANTRY_WAVE_LANES;
constexpr unsigned all_lanes = 0xFFFFFFFF;

template <class T>
using PerLane = std::array<T, 32>;

/// All that a reference sees.
struct Warp {
  unsigned running = 0;
  PerLane<unsigned> masks{};
  PerLane<Long> values{};

  bool runs(int lane) const { return (running >> lane & 1) != 0; }
  unsigned mask(int lane) const { return masks.at(static_cast<std::size_t>(lane)); }
  Long value(int lane) const { return values.at(static_cast<std::size_t>(lane)); }

  /// Those that take part with this lane and pass the test.
  template <class Test>
  unsigned partners(int lane, const Test& test) const {
    unsigned found = 0;
    for (int other = 0; other < 32; ++other) {
      if (runs(other) && (mask(lane) >> other & 1) != 0 && test(value(other))) found |= 1U << other;
    }
    return found;
  }
  unsigned partners(int lane) const {
    return partners(lane, [](Long) { return true; });
  }
};

using Wave = std::array<Warp, wave_lanes / 32>;

enum class Grouping { whole, tiles, scattered };

/// A mask of the whole warp also names the lanes that have exited.
Warp make_warp(unsigned running, Grouping grouping, Long variety, std::mt19937_64& random) {
  Warp warp{running};
  PerLane<Long> groups{};
  for (std::size_t lane = 0; lane < 32; ++lane) {
    groups.at(lane) = grouping == Grouping::whole ? 0 : grouping == Grouping::tiles ? lane / 8 : random() % 3;
    warp.values.at(lane) = random() & variety;
  }
  for (std::size_t lane = 0; lane < 32; ++lane) {
    for (std::size_t other = 0; other < 32; ++other) {
      if (groups.at(lane) == groups.at(other)) warp.masks.at(lane) |= 1U << other;
    }
  }
  return warp;
}

/// Whole waves, one warp alone, short warps, lone lanes, and warps that have branched differently.
std::vector<Wave> waves(std::initializer_list<Long> varieties) {
  constexpr std::array<std::array<unsigned, 2>, 8> running{{{all_lanes, all_lanes},
                                                            {all_lanes, 0},
                                                            {0, all_lanes},
                                                            {all_lanes, 0x1FFF},
                                                            {0x1FFF, all_lanes},
                                                            {0x80000000, 1},
                                                            {0xFFFF0000, 0x0000FFFF},
                                                            {0x9D2C5681, 0x6B43A9F4}}};
  std::mt19937_64 random(1);
  std::vector<Wave> made;
  for (const Long variety : varieties) {
    for (const auto& halves : running) {
      for (const Grouping grouping : {Grouping::whole, Grouping::tiles, Grouping::scattered}) {
        Wave& wave = made.emplace_back();
        for (std::size_t i = 0; i < wave.size(); ++i) wave.at(i) = make_warp(halves.at(i), grouping, variety, random);
      }
    }
  }
  return made;
}

constexpr Long any_value = ~0ULL;

/// A reference gives nothing where CUDA leaves the result open.
void check(const Wave& wave, const std::function<Long(unsigned mask, Long value)>& call,
           const std::function<std::optional<Long>(const Warp&, int lane)>& reference) {
  std::uint64_t running = 0;
  for (std::size_t i = 0; i < wave.size(); ++i) running |= std::uint64_t{wave.at(i).running} << 32 * i;
  const auto warp_of = [&](int lane) -> const Warp& { return wave.at(static_cast<std::size_t>(lane / 32)); };
  lanes::run_wave(wave_lanes, running, [&](int lane) {
    const Warp& warp = warp_of(lane);
    const Long result = call(warp.mask(lane % 32), warp.value(lane % 32));
    const Long expected = reference(warp, lane % 32).value_or(result);
    if (result == expected) return;
    CAPTURE(running, lane, warp.mask(lane % 32));
    REQUIRE(result == expected);
  });
}

std::optional<Long> value_from(const Warp& warp, int lane, int source) {
  if ((warp.partners(lane) >> source & 1) == 0) return std::nullopt;
  return warp.value(source);
}

void check_shuffles(const Wave& wave, int width, int operand) {
  CAPTURE(width, operand);
  // The hardware reads five bits of it.
  const int amount = (operand % 32 + 32) % 32;
  const auto distance = static_cast<unsigned>(operand);
  check(
      wave, [&](unsigned mask, Long value) { return __shfl_sync(mask, value, operand, width); },
      [&](const Warp& warp, int lane) { return value_from(warp, lane, lane / width * width + amount % width); });
  check(
      wave, [&](unsigned mask, Long value) { return __shfl_up_sync(mask, value, distance, width); },
      [&](const Warp& warp, int lane) { return value_from(warp, lane, lane % width < amount ? lane : lane - amount); });
  check(
      wave, [&](unsigned mask, Long value) { return __shfl_down_sync(mask, value, distance, width); },
      [&](const Warp& warp, int lane) {
        return value_from(warp, lane, lane % width + amount >= width ? lane : lane + amount);
      });
  check(
      wave, [&](unsigned mask, Long value) { return __shfl_xor_sync(mask, value, operand, width); },
      [&](const Warp& warp, int lane) {
        return value_from(warp, lane, (lane ^ amount) / width > lane / width ? lane : lane ^ amount);
      });
}

template <class T>
void check_matches(const Wave& wave) {
  const auto equals = [](const Warp& warp, int lane) {
    return warp.partners(lane, [&](Long other) { return static_cast<T>(other) == static_cast<T>(warp.value(lane)); });
  };
  check(wave, [](unsigned mask, Long value) { return __match_any_sync(mask, static_cast<T>(value)); }, equals);
  check(
      wave,
      [](unsigned mask, Long value) {
        int all_equal = -1;
        const Long lanes = __match_all_sync(mask, static_cast<T>(value), &all_equal);
        return lanes << 1 | (all_equal != 0 ? 1 : 0);
      },
      [&](const Warp& warp, int lane) {
        return equals(warp, lane) == warp.partners(lane) ? Long{warp.partners(lane)} << 1 | 1 : 0;
      });
}

template <class T, class Combine>
void check_reduction(const Wave& wave, T (*reduce)(unsigned, T), const Combine& combine) {
  check(
      wave, [&](unsigned mask, Long value) { return static_cast<unsigned>(reduce(mask, static_cast<T>(value))); },
      [&](const Warp& warp, int lane) {
        std::optional<long long> total;
        for (unsigned left = warp.partners(lane); left != 0; left &= left - 1) {
          const long long next = static_cast<T>(warp.value(std::countr_zero(left)));
          total = total ? combine(*total, next) : next;
        }
        return static_cast<unsigned>(total.value_or(0));
      });
}

}  // namespace

TEST_CASE("a shuffle stays within its segment for every width and operand") {
  const Wave wave = waves({any_value}).front();
  for (int width = 1; width <= 32; width *= 2) {
    for (int operand = -33; operand <= 65; ++operand) check_shuffles(wave, width, operand);
  }
}

TEST_CASE("a shuffle works among some of the lanes") {
  for (const Wave& wave : waves({any_value})) {
    for (const int operand : {1, 5, 19}) {
      check_shuffles(wave, 8, operand);
      check_shuffles(wave, 32, operand);
    }
  }
}

TEST_CASE("each lane of a shuffle may name its own source") {
  for (const Wave& wave : waves({any_value})) {
    check(
        wave, [](unsigned mask, Long value) { return __shfl_sync(mask, value, static_cast<int>(value)); },
        [](const Warp& warp, int lane) { return value_from(warp, lane, static_cast<int>(warp.value(lane) % 32)); });
  }
}

TEST_CASE("a lane knows its number and who runs with it") {
  for (const Wave& wave : waves({0})) {
    check(
        wave, [](unsigned, Long) { return __gantry::machine::own_lane(); }, [](const Warp&, int lane) { return lane; });
    check(wave, [](unsigned, Long) { return __activemask(); }, [](const Warp& warp, int) { return warp.running; });
  }
}

TEST_CASE("a vote counts the lanes of its own warp and mask") {
  const auto ayes = [](const Warp& warp, int lane) { return warp.partners(lane, [](Long vote) { return vote != 0; }); };
  const auto vote = [](int (*function)(unsigned, int)) {
    return [=](unsigned mask, Long value) { return function(mask, static_cast<int>(value)) != 0; };
  };
  for (const Wave& wave : waves({0, 2, 0x1E, 0xFFFF})) {
    check(wave, [](unsigned mask, Long value) { return __ballot_sync(mask, static_cast<int>(value)); }, ayes);
    check(wave, vote(__any_sync), [&](const Warp& warp, int lane) { return ayes(warp, lane) != 0; });
    check(wave, vote(__all_sync), [&](const Warp& warp, int lane) { return ayes(warp, lane) == warp.partners(lane); });
    check(wave, vote(__uni_sync),
          [&](const Warp& warp, int lane) { return ayes(warp, lane) == 0 || ayes(warp, lane) == warp.partners(lane); });
  }
}

TEST_CASE("a match compares every bit within its own warp and mask") {
  for (const Wave& wave : waves({0, 1, 1ULL << 63, 0x180000001})) {
    check_matches<unsigned>(wave);
    check_matches<Long>(wave);
  }
  check_matches<Long>(waves({any_value}).front());
}

TEST_CASE("a reduction takes each lane of its own warp and mask once") {
  const auto least = [](long long a, long long b) { return std::min(a, b); };
  const auto greatest = [](long long a, long long b) { return std::max(a, b); };
  for (const Wave& wave : waves({any_value})) {
    check_reduction<int>(wave, __reduce_add_sync, std::plus());
    check_reduction<int>(wave, __reduce_min_sync, least);
    check_reduction<int>(wave, __reduce_max_sync, greatest);
    check_reduction<unsigned>(wave, __reduce_add_sync, std::plus());
    check_reduction<unsigned>(wave, __reduce_min_sync, least);
    check_reduction<unsigned>(wave, __reduce_max_sync, greatest);
    check_reduction<unsigned>(wave, __reduce_and_sync, std::bit_and());
    check_reduction<unsigned>(wave, __reduce_or_sync, std::bit_or());
    check_reduction<unsigned>(wave, __reduce_xor_sync, std::bit_xor());
  }
}

TEST_CASE("__syncwarp orders memory") {
  lanes::run_wave(wave_lanes, 1, [](int) { __syncwarp(); });
  CHECK(lanes::orderings() == "release wavefront; barrier; acquire wavefront; ");
}

#pragma once

#include <array>
#include <cstdint>

// What the host knows of step.cu.
namespace bench {

using Step = void(std::uint32_t*, unsigned, unsigned, unsigned);

/// Threads in a launch, and words of state that it changes.
constexpr unsigned step_threads = 32;
constexpr unsigned step_factor = 1664525;
constexpr std::array<unsigned, 13> parts_of_factor{step_factor - 78, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

constexpr unsigned graph_nodes = 1000;
/// Fewer than fill the driver's queue, so that enqueueing never waits for the device.
constexpr unsigned launches_in_burst = 200;

/// What `launches` steps, which add 0, 1, 2 and so on, make of a word.
constexpr std::uint32_t after_steps(std::uint32_t state, unsigned launches) {
  for (unsigned i = 0; i < launches; ++i) state = state * step_factor + i;
  return state;
}

}  // namespace bench

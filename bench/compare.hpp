#pragma once

#include <functional>

#include "bench/result.hpp"
#include "bench/timing.hpp"

namespace bench {

/// Does some work, checks it, and returns the time for one operation.
using Round = std::function<Seconds()>;

/// After a warm-up, runs Gantry's round once and the baseline's twice in each of `rounds`, in every order by turns. The
/// baseline may be empty.
Result compare(const Goal& goal, int rounds, const Round& ours, const Round& baseline);

/// The same round on each side, of which the second may be null. Each has the thread to itself meanwhile.
template <class Side, class Work>
Result compare(const Goal& goal, int rounds, Side& ours, Side* raw, const Work& work) {
  const auto round_on = [&work](Side& side) {
    return [&] {
      side.enter();
      const Seconds time = work(side);
      side.leave();
      return time;
    };
  };
  return compare(goal, rounds, round_on(ours), raw != nullptr ? Round(round_on(*raw)) : nullptr);
}

/// The median of many times, since the first pays for the GPU's switch from the other side's context.
template <class Body>
Seconds typical_time_of(std::size_t count, const Body& body) {
  std::vector<Seconds> times(count);
  for (Seconds& time : times) time = time_of(body);
  return median(std::move(times));
}

}  // namespace bench

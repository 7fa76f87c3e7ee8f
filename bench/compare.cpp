#include "bench/compare.hpp"

#include <algorithm>
#include <array>

namespace bench {

Result compare(const Goal& goal, int rounds, const Round& ours, const Round& baseline) {
  const std::array sides{&ours, &baseline, &baseline};
  std::array<std::vector<Seconds>, 3> times;
  std::array<std::size_t, 3> order{0, 1, 2};
  for (int round = -1 - rounds / 10; round < rounds; ++round) {
    for (const std::size_t side : order) {
      if (!*sides[side]) continue;
      const Seconds time = (*sides[side])();
      if (round >= 0) times[side].push_back(time);
    }
    std::ranges::next_permutation(order);
  }
  if (!baseline) return {{goal.work}, median(times[0]).count()};
  return {goal, median(times[0]).count(), median(times[1]).count(), median(times[2]) / median(times[1])};
}

}  // namespace bench

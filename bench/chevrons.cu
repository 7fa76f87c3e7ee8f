#include <tuple>

#include "chevrons.hpp"
#include "step.cu"
#include "step.hpp"

namespace bench {

void launch_with_chevrons(cudaStream_t stream, unsigned* state, unsigned count, bool is_wide) {
  const auto launch_wide = [=](auto... parts) {
    for (unsigned i = 0; i < count; ++i) wide_step<<<1, step_threads, 0, stream>>>(state, step_threads, i, parts...);
  };
  if (is_wide) return std::apply(launch_wide, parts_of_factor);
  for (unsigned i = 0; i < count; ++i) step<<<1, step_threads, 0, stream>>>(state, step_threads, step_factor, i);
}

}  // namespace bench

#include "flow.hpp"

#define KERNEL(function)                                                   \
  __global__ void run_##function(Word* out, const Word* seeds) {           \
    out[2 * GLOBAL_X] = function(seeds[GLOBAL_X], out + 2 * GLOBAL_X + 1); \
  }

KERNEL(loops)
KERNEL(switches)
KERNEL(jumps)
KERNEL(returns)
KERNEL(nests)
KERNEL(calls)

// Each block of a long grid counts itself, through a struct that takes more than any push constants.
struct Padding {
  Word words[100];
};

__global__ void __launch_bounds__(64) count_blocks(Word* out, Padding padding) {
  const dim3 grid(gridDim);
  const uint3 block = blockIdx;
  if (threadIdx.x == 1)
    out[block.y * grid.x + block.x] += block.x + 7 * block.y + grid.x + padding.words[block.x % 100];
}

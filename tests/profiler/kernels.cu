// The tests find lines by the comments at their ends.

__device__ __forceinline__ unsigned scramble(unsigned x) {
  return (x ^ (x >> 15U)) * 2654435761U + 1U;  // innermost
}

__device__ __forceinline__ unsigned stir(unsigned x) {
  return scramble(x) + (x >> 3U);  // middle
}

__device__ __noinline__ unsigned apart(unsigned x, unsigned rounds) {
  for (unsigned i = 0; i < rounds; ++i) x = x * x + 12345U;  // apart
  return x;
}

__global__ void churn(unsigned* words, unsigned rounds) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = words[at];
  for (unsigned i = 0; i < rounds / 16; ++i) x = x * x + i;  // warm
  for (unsigned i = 0; i < rounds; ++i) x = stir(x);         // hot
  words[at] = apart(x, rounds / 2);
}

__global__ void chase(const unsigned* next, unsigned* ends, unsigned steps) {
  unsigned at = blockIdx.x * 7919U;
  for (unsigned i = 0; i < steps; ++i) at = next[at];  // chase
  ends[blockIdx.x] = at;
}

__global__ void duplicate(const uint4* from, uint4* to) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  to[at] = from[at];
}

__global__ void advance(unsigned* words) {
  unsigned& word = words[blockIdx.x * blockDim.x + threadIdx.x];
  word = word * 3U + 1U;
}

/// Thousands of instructions, which all run often.
__global__ void sprawl(unsigned* words, unsigned rounds) {
  unsigned x = words[threadIdx.x];
  for (unsigned i = 0; i < rounds; ++i) {
#pragma unroll
    for (unsigned j = 0; j < 600; ++j) x = stir(x + j);
  }
  words[threadIdx.x] = x;
}

// One step of a chain. The result is right only if every launch saw the one before it.
extern "C" __global__ void step(unsigned* state, unsigned count, unsigned factor, unsigned added) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) state[i] = state[i] * factor + added;
}

// The same with 16 arguments, of which the last 13 add up to the factor.
extern "C" __global__ void wide_step(unsigned* state, unsigned count, unsigned added, unsigned a, unsigned b,
                                     unsigned c, unsigned d, unsigned e, unsigned f, unsigned g, unsigned h, unsigned j,
                                     unsigned k, unsigned l, unsigned m, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) state[i] = state[i] * (a + b + c + d + e + f + g + h + j + k + l + m + n) + added;
}

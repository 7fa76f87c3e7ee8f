// One step of a chain. The result is right only if every launch saw the one before it.
extern "C" __global__ void step(unsigned* state, unsigned count, unsigned factor, unsigned added) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) state[i] = state[i] * factor + added;
}

// Keeps every multiprocessor busy, and leaves memory alone.
extern "C" __global__ void churn(unsigned* out, unsigned turns) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned value = i;
  for (unsigned turn = 0; turn < turns; ++turn) value = (value ^ value >> 15U) * 2654435761U + turn;
  out[i] = value;
}

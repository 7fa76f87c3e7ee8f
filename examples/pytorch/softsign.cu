__global__ void softsign(const float* from, float* to, unsigned long long count) {
  const unsigned long long i = blockIdx.x * static_cast<unsigned long long>(blockDim.x) + threadIdx.x;
  if (i < count) to[i] = from[i] / (1 + fabsf(from[i]));
}

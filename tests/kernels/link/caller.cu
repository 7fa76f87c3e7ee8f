// Does not load without callee.cu.

#define OWN 1000
#include "common.cuh"

extern __device__ int offset;
__device__ int triple(int value);

__global__ void call(int* values) {
  values[threadIdx.x] = triple(values[threadIdx.x]) + offset + own_value() - times<2>(500);
}

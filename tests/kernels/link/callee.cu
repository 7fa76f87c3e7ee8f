#define OWN 1
#include "common.cuh"

__device__ int offset = 100;

__device__ int triple(int value) { return times<2>(value) + own_value() * value; }

// Vulkan runs the kernels that do not call `paths`, and CUDA all of them.

__global__ void store(int* out) { *out = 7; }

__device__ __noinline__ int paths(int n) { return n < 2 ? 1 : paths(n - 1) * 3 + paths(n - 2) / 2; }

__global__ void recursive(int* out) { *out = paths(*out); }

__global__ void either(int* out) { *out = 8; }

__global__ void either(int* out, int n) { *out = paths(n); }

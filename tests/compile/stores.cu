// Kernels that each store one number. version-1.gantry is this file for Vulkan, with scaled<real, 3>.

using real = float;

__global__ void store(int* out) { *out = 42; }

template <class T, unsigned times>
__global__ void scaled(int* out) {
  *out = sizeof(T) * times;
}

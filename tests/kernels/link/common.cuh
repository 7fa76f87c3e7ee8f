// What both files have: each its own, or one between them.

static __device__ volatile int own = OWN;

static __device__ __noinline__ int own_value() { return own; }

template <int factor>
__device__ __noinline__ int times(int value) {
  return factor * value;
}

#include <gantry/cubic.hpp>

__device__ unsigned char to_byte(float channel) { return __float2uint_rn(255 * __saturatef(channel)); }

// One step to the right in the result is (cosine, sine) in the source, and the centres of the two coincide.
__global__ void rotate(cudaTextureObject_t source, float centre_x, float centre_y, float cosine, float sine, bool cubic,
                       cudaSurfaceObject_t result, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const float right = x + 0.5f - 0.5f * width;
  const float down = y + 0.5f - 0.5f * height;
  const float u = centre_x + cosine * right - sine * down;
  const float v = centre_y + sine * right + cosine * down;
  const float4 colour = cubic ? gantry::tex2D_cubic<float4>(source, u, v) : tex2D<float4>(source, u, v);
  surf2Dwrite(make_uchar4(to_byte(colour.x), to_byte(colour.y), to_byte(colour.z), to_byte(colour.w)), result, 4 * x,
              y);
}

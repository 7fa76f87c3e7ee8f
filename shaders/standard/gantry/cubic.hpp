// Cubic filtering for kernels, which no hardware has: the Catmull-Rom spline through 4 texels on each axis. It passes
// through every texel, and may overshoot at an edge. The texel type is float, float2 or float4.
//
// Texels are read at their centres, so the texture's own filter does not matter, and its address modes apply. For a
// texture with normalized coordinates, give its size too.
#pragma once

namespace gantry {
namespace __cubic {

__device__ inline void __add(float& __sum, float __texel, float __weight) { __sum += __weight * __texel; }
__device__ inline void __add(float2& __sum, float2 __texel, float __weight) {
  __add(__sum.x, __texel.x, __weight);
  __add(__sum.y, __texel.y, __weight);
}
__device__ inline void __add(float4& __sum, float4 __texel, float __weight) {
  __add(__sum.x, __texel.x, __weight);
  __add(__sum.y, __texel.y, __weight);
  __add(__sum.z, __texel.z, __weight);
  __add(__sum.w, __texel.w, __weight);
}

/// `__read` takes a coordinate of the same kind. The size is 0 for texel coordinates.
template <class _Texel, class _Read>
__device__ inline _Texel __along(float __at, int __size, _Read __read) {
  const float __scale = __size != 0 ? 1.0f / __size : 1.0f;
  const float __place = (__size != 0 ? __at * __size : __at) - 0.5f;
  const float __first = floorf(__place);
  const float __t = __place - __first;
  const float __weights[] = {((-0.5f * __t + 1.0f) * __t - 0.5f) * __t, (1.5f * __t - 2.5f) * __t * __t + 1.0f,
                             ((-1.5f * __t + 2.0f) * __t + 0.5f) * __t, (0.5f * __t - 0.5f) * __t * __t};
  _Texel __sum{};
#pragma unroll
  for (int __i = 0; __i < 4; ++__i) __add(__sum, __read((__first + (__i - 0.5f)) * __scale), __weights[__i]);
  return __sum;
}

}  // namespace __cubic

template <class _Texel>
__device__ inline _Texel tex1D_cubic(cudaTextureObject_t __texture, float __x, int __width = 0) {
  return __cubic::__along<_Texel>(__x, __width, [=](float __u) { return tex1D<_Texel>(__texture, __u); });
}

template <class _Texel>
__device__ inline _Texel tex2D_cubic(cudaTextureObject_t __texture, float __x, float __y, int2 __size = {}) {
  return __cubic::__along<_Texel>(__y, __size.y, [=](float __v) {
    return __cubic::__along<_Texel>(__x, __size.x, [=](float __u) { return tex2D<_Texel>(__texture, __u, __v); });
  });
}

template <class _Texel>
__device__ inline _Texel tex3D_cubic(cudaTextureObject_t __texture, float __x, float __y, float __z, int3 __size = {}) {
  return __cubic::__along<_Texel>(__z, __size.z, [=](float __w) {
    return __cubic::__along<_Texel>(__y, __size.y, [=](float __v) {
      return __cubic::__along<_Texel>(__x, __size.x,
                                      [=](float __u) { return tex3D<_Texel>(__texture, __u, __v, __w); });
    });
  });
}

}  // namespace gantry

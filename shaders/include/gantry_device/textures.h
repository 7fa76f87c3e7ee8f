// Texture and surface objects.
#pragma once

#include <gantry_device/qualifiers.h>
#include <gantry_device/vector_types.h>

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace __gantry {

enum class Geometry { line, plane, volume, lines, planes };

/// Those that the geometry lacks are 0.
template <class Number>
struct Coordinates {
  Number x, y, z;
  int layer;
};

/// The four channels of a texel, or the bits of a surface's.
template <class Channel>
struct Texel {
  Channel at[4];
};

}  // namespace __gantry

#ifdef __AMDGCN__
#include <gantry_machine/amd/textures.h>
#else
#include <gantry_machine/ptx/textures.h>
#endif

namespace __gantry {

template <class T>
__GANTRY_DEVICE auto first_channel(T texel) {
  if constexpr (__is_class(T)) {
    return texel.x;
  } else {
    return texel;
  }
}

/// A texture is read as a number of up to 32 bits, or as a vector of 1, 2 or 4 such.
template <class T>
struct Reading {
  using Channel = decltype(first_channel(T()));
  static constexpr unsigned count = sizeof(T) / sizeof(Channel);
  static_assert(sizeof(Channel) <= 4 && count != 3, "a texture is read as 1, 2 or 4 channels of up to 32 bits");

  static __GANTRY_DEVICE auto widened() {
    if constexpr (__is_same(Channel, float)) {
      return 0.0f;
    } else if constexpr (Channel(-1) < 0) {
      return 0;
    } else {
      return 0u;
    }
  }
  using Wide = decltype(widened());

  static __GANTRY_DEVICE T narrowed(Texel<Wide> texel) {
    if constexpr (count == 1) return T{Channel(texel.at[0])};
    if constexpr (count == 2) return T{Channel(texel.at[0]), Channel(texel.at[1])};
    if constexpr (count == 4) return T{Channel(texel.at[0]), Channel(texel.at[1]), Channel(texel.at[2]), Channel(texel.at[3])};
  }
};

template <class T>
constexpr bool fits_a_surface = sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0;

}  // namespace __gantry

#define __GANTRY_UNPACK(...) __VA_ARGS__
// Each comes in two forms: one returns the texel, and the other stores it.
#define __GANTRY_TEXTURE(name, parameters, arguments, ...)                                       \
  template <class T>                                                                             \
  __GANTRY_DEVICE T name(cudaTextureObject_t texture, __GANTRY_UNPACK parameters) {              \
    using Wide = typename __gantry::Reading<T>::Wide;                                            \
    return __gantry::Reading<T>::narrowed(__gantry::machine::__VA_ARGS__);                       \
  }                                                                                              \
  template <class T>                                                                             \
  __GANTRY_DEVICE void name(T* texel, cudaTextureObject_t texture, __GANTRY_UNPACK parameters) { \
    *texel = name<T>(texture, __GANTRY_UNPACK arguments);                                        \
  }
#define __GANTRY_SAMPLING(name, geometry, parameters, arguments, ...)                                                 \
  __GANTRY_TEXTURE(name, parameters, arguments, sample<__gantry::Geometry::geometry, Wide>(texture, __VA_ARGS__, 0))  \
  __GANTRY_TEXTURE(name##Lod, (__GANTRY_UNPACK parameters, float level), (__GANTRY_UNPACK arguments, level),          \
                   sample<__gantry::Geometry::geometry, Wide>(texture, __VA_ARGS__, level))
__GANTRY_TEXTURE(tex1Dfetch, (int x), (x), fetch<Wide>(texture, x))
__GANTRY_SAMPLING(tex1D, line, (float x), (x), {x, 0, 0, 0})
__GANTRY_SAMPLING(tex2D, plane, (float x, float y), (x, y), {x, y, 0, 0})
__GANTRY_SAMPLING(tex3D, volume, (float x, float y, float z), (x, y, z), {x, y, z, 0})
__GANTRY_SAMPLING(tex1DLayered, lines, (float x, int layer), (x, layer), {x, 0, 0, layer})
__GANTRY_SAMPLING(tex2DLayered, planes, (float x, float y, int layer), (x, y, layer), {x, y, 0, layer})
#undef __GANTRY_SAMPLING
#undef __GANTRY_TEXTURE

// A surface's x counts bytes.
#define __GANTRY_SURFACE(name, geometry, parameters, ...)                                                        \
  template <class T>                                                                                             \
    requires __gantry::fits_a_surface<T>                                                                         \
  __GANTRY_DEVICE void name##read(T* texel, cudaSurfaceObject_t surface, __GANTRY_UNPACK parameters,             \
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                         \
    const auto bits = __gantry::machine::read_texel<__gantry::Geometry::geometry, sizeof(T)>(surface, __VA_ARGS__, mode); \
    __builtin_memcpy(texel, &bits, sizeof(T));                                                                   \
  }                                                                                                              \
  template <class T>                                                                                             \
    requires __gantry::fits_a_surface<T>                                                                         \
  __GANTRY_DEVICE T name##read(cudaSurfaceObject_t surface, __GANTRY_UNPACK parameters,                          \
                               cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                            \
    const auto bits = __gantry::machine::read_texel<__gantry::Geometry::geometry, sizeof(T)>(surface, __VA_ARGS__, mode); \
    T texel;                                                                                                     \
    __builtin_memcpy(&texel, &bits, sizeof(T));                                                                  \
    return texel;                                                                                                \
  }                                                                                                              \
  template <class T>                                                                                             \
    requires __gantry::fits_a_surface<T>                                                                         \
  __GANTRY_DEVICE void name##write(T texel, cudaSurfaceObject_t surface, __GANTRY_UNPACK parameters,             \
                                   cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                        \
    __gantry::Texel<unsigned> bits{};                                                                            \
    __builtin_memcpy(&bits, &texel, sizeof(T));                                                                  \
    __gantry::machine::write_texel<__gantry::Geometry::geometry, sizeof(T)>(surface, __VA_ARGS__, mode, bits);   \
  }
__GANTRY_SURFACE(surf1D, line, (int x), {x, 0, 0, 0})
__GANTRY_SURFACE(surf2D, plane, (int x, int y), {x, y, 0, 0})
__GANTRY_SURFACE(surf3D, volume, (int x, int y, int z), {x, y, z, 0})
__GANTRY_SURFACE(surf1DLayered, lines, (int x, int layer), {x, 0, 0, layer})
__GANTRY_SURFACE(surf2DLayered, planes, (int x, int y, int layer), {x, y, 0, layer})
#undef __GANTRY_SURFACE
#undef __GANTRY_UNPACK

// For kernels that only CUDA can run. Vulkan refuses each alone, for its call; on AMD the file does not link.
#define __GANTRY_UNDEFINED(name)      \
  template <class T, class... Others> \
  __device__ T name(cudaTextureObject_t, Others...);
__GANTRY_UNDEFINED(tex2Dgather)
__GANTRY_UNDEFINED(texCubemap)
__GANTRY_UNDEFINED(texCubemapLayered)
__GANTRY_UNDEFINED(texCubemapLod)
__GANTRY_UNDEFINED(texCubemapLayeredLod)
__GANTRY_UNDEFINED(texCubemapGrad)
__GANTRY_UNDEFINED(texCubemapLayeredGrad)
__GANTRY_UNDEFINED(tex1DLayeredGrad)
__GANTRY_UNDEFINED(tex2DLayeredGrad)
__GANTRY_UNDEFINED(tex1DGrad)
__GANTRY_UNDEFINED(tex2DGrad)
__GANTRY_UNDEFINED(tex3DGrad)
__GANTRY_UNDEFINED(surfCubemapread)
#undef __GANTRY_UNDEFINED
// Of sparse textures.
template <class T>
__device__ T tex2D(cudaTextureObject_t, float, float, bool*);
template <class T>
__device__ T tex3D(cudaTextureObject_t, float, float, float, bool*);
template <class T, class... Others>
__device__ void surfCubemapread(T*, cudaSurfaceObject_t, Others...);
template <class T, class... Others>
__device__ void surfCubemapwrite(T, cudaSurfaceObject_t, Others...);

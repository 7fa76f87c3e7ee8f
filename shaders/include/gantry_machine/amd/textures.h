// Textures and surfaces on AMD's GPUs; see gantry_device/textures.h. A handle is the address of an image's descriptor,
// which a texture's sampler follows. ROCm's device library has the instructions, and moves any channel as a float's bits.
#pragma once

namespace __gantry::machine {

using Descriptor = __attribute__((__address_space__(4))) unsigned*;
using Floats2 = float __attribute__((__ext_vector_type__(2)));
using Floats4 = float __attribute__((__ext_vector_type__(4)));
using Integers2 = int __attribute__((__ext_vector_type__(2)));
using Integers4 = int __attribute__((__ext_vector_type__(4)));

// The library's functions for one geometry, as members.
template <Geometry>
struct Images;
#define __GANTRY_IMAGES(geometry, suffix, Floats, Integers, rows, slices, ...)                                        \
  extern "C" __device__ Floats4 __ockl_image_sample_##suffix(Descriptor, Descriptor, Floats);                         \
  extern "C" __device__ Floats4 __ockl_image_load_##suffix(Descriptor, Integers);                                     \
  extern "C" __device__ void __ockl_image_store_##suffix(Descriptor, Integers, Floats4);                              \
  extern "C" __device__ int __ockl_image_channel_data_type_##suffix(Descriptor);                                      \
  extern "C" __device__ int __ockl_image_channel_order_##suffix(Descriptor);                                          \
  extern "C" __device__ int __ockl_image_width_##suffix(Descriptor);                                                  \
  template <>                                                                                                         \
  struct Images<Geometry::geometry> {                                                                                 \
    template <class Vector, class Number>                                                                             \
    static __GANTRY_DEVICE Vector vector(Coordinates<Number> at) { return Vector{__VA_ARGS__}; }                      \
    static __GANTRY_DEVICE Floats4 sample(Descriptor image, Descriptor sampler, Coordinates<float> at) {              \
      return __ockl_image_sample_##suffix(image, sampler, vector<Floats>(at));                                        \
    }                                                                                                                 \
    static __GANTRY_DEVICE Floats4 load(Descriptor image, Coordinates<int> at) {                                      \
      return __ockl_image_load_##suffix(image, vector<Integers>(at));                                                 \
    }                                                                                                                 \
    static __GANTRY_DEVICE void store(Descriptor image, Coordinates<int> at, Floats4 texel) {                         \
      __ockl_image_store_##suffix(image, vector<Integers>(at), texel);                                                \
    }                                                                                                                 \
    static __GANTRY_DEVICE int type(Descriptor image) { return __ockl_image_channel_data_type_##suffix(image); }      \
    static __GANTRY_DEVICE int order(Descriptor image) { return __ockl_image_channel_order_##suffix(image); }         \
    static __GANTRY_DEVICE Coordinates<int> size(Descriptor image) {                                                  \
      return {__ockl_image_width_##suffix(image), rows, Geometry::geometry == Geometry::volume ? slices : 1,          \
              Geometry::geometry == Geometry::volume ? 1 : slices};                                                   \
    }                                                                                                                 \
  };
extern "C" {
__device__ Floats4 __ockl_image_load_1Db(Descriptor, int);
__device__ int __ockl_image_height_2D(Descriptor);
__device__ int __ockl_image_height_2Da(Descriptor);
__device__ int __ockl_image_height_3D(Descriptor);
__device__ int __ockl_image_depth_3D(Descriptor);
__device__ int __ockl_image_array_size_1Da(Descriptor);
__device__ int __ockl_image_array_size_2Da(Descriptor);
}
__GANTRY_IMAGES(line, 1D, float, int, 1, 1, at.x)
__GANTRY_IMAGES(plane, 2D, Floats2, Integers2, __ockl_image_height_2D(image), 1, at.x, at.y)
__GANTRY_IMAGES(volume, 3D, Floats4, Integers4, __ockl_image_height_3D(image), __ockl_image_depth_3D(image), at.x, at.y, at.z, 0)
__GANTRY_IMAGES(lines, 1Da, Floats2, Integers2, 1, __ockl_image_array_size_1Da(image), at.x, Number(at.layer))
__GANTRY_IMAGES(planes, 2Da, Floats4, Integers4, __ockl_image_height_2Da(image), __ockl_image_array_size_2Da(image), at.x, at.y, Number(at.layer), 0)
#undef __GANTRY_IMAGES

/// Instinct MI300 and its successors have no texture units, so no texture can be made for them. Their code traps, so
/// that the rest of a file still compiles.
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__) || defined(__gfx9_4_generic__)
constexpr bool has_images = false;
#else
constexpr bool has_images = true;
#endif

__GANTRY_DEVICE Descriptor image_of(unsigned long long handle) {
  if (!has_images) __builtin_trap();
  return (Descriptor)handle;
}

template <class Channel>
__GANTRY_DEVICE Texel<Channel> fetch(cudaTextureObject_t handle, int x) {
  const Descriptor image = image_of(handle);
  if constexpr (has_images) return __builtin_bit_cast(Texel<Channel>, __ockl_image_load_1Db(image, x));
  return {};
}

/// ROCm has no mipmaps, so every level is the first. And for gfx90a, a sample with a level compiles to nothing at all.
template <Geometry geometry, class Channel>
__GANTRY_DEVICE Texel<Channel> sample(cudaTextureObject_t handle, Coordinates<float> at, float /*level*/) {
  constexpr unsigned image_words = 12;
  const Descriptor image = image_of(handle);
  if constexpr (has_images)
    return __builtin_bit_cast(Texel<Channel>, Images<geometry>::sample(image, image + image_words, at));
  return {};
}

/// The hardware reads and writes a surface by channels, and converts halves. These turn that into a texel's bits.
class Channels {
 public:
  /// From HSA's number for the type: 8 to 13 are the signed and unsigned integers, 14 is half and 15 float.
  __GANTRY_DEVICE explicit Channels(int type)
      : bits_(type == 14 ? 16 : type == 15 ? 32 : 8u << (type - 8) % 3), is_signed_(type <= 10), is_half_(type == 14) {}

  /// From HSA's number for the order: 1 is R, 3 RG and 8 RGBA.
  __GANTRY_DEVICE unsigned texel_bytes(int order) const { return bits_ / 8 * (order == 1 ? 1 : order == 3 ? 2 : 4); }

  __GANTRY_DEVICE Texel<unsigned> packed(Texel<unsigned> channels) const {
    if (bits_ == 32) return channels;
    unsigned long long all = 0;
    for (unsigned i = 0; i < 4; ++i) {
      const unsigned half = __builtin_bit_cast(unsigned short, _Float16(__builtin_bit_cast(float, channels.at[i])));
      all |= (unsigned long long)((is_half_ ? half : channels.at[i]) & ((1u << bits_) - 1)) << i * bits_;
    }
    return {{unsigned(all), unsigned(all >> 32), 0, 0}};
  }

  __GANTRY_DEVICE Texel<unsigned> unpacked(Texel<unsigned> texel) const {
    if (bits_ == 32) return texel;
    const unsigned long long all = (unsigned long long)texel.at[1] << 32 | texel.at[0];
    for (unsigned i = 0; i < 4; ++i) {
      const unsigned top = unsigned(all >> i * bits_) << (32 - bits_);
      const float half = float(__builtin_bit_cast(_Float16, (unsigned short)(top >> 16)));
      texel.at[i] = is_half_ ? __builtin_bit_cast(unsigned, half) : is_signed_ ? unsigned(int(top) >> (32 - bits_)) : top >> (32 - bits_);
    }
    return texel;
  }

 private:
  unsigned bits_;
  bool is_signed_;
  bool is_half_;
};

/// Turns x from bytes into texels. False if the access is to be left out.
template <class Of, unsigned bytes>
__GANTRY_DEVICE bool bound(Descriptor image, Coordinates<int>& at, cudaSurfaceBoundaryMode mode) {
  if (Channels(Of::type(image)).texel_bytes(Of::order(image)) != bytes || at.x % int(bytes) != 0) __builtin_trap();
  const Coordinates<int> size = Of::size(image);
  at.x /= int(bytes);
  bool is_inside = true;
  const auto limit = [&](int& value, int count) {
    is_inside = is_inside && unsigned(value) < unsigned(count);
    value = value < 0 ? 0 : value < count ? value : count - 1;
  };
  limit(at.x, size.x);
  limit(at.y, size.y);
  limit(at.z, size.z);
  limit(at.layer, size.layer);
  if (!is_inside && mode == cudaBoundaryModeTrap) __builtin_trap();
  return is_inside || mode == cudaBoundaryModeClamp;
}

template <Geometry geometry, unsigned bytes>
__GANTRY_DEVICE Texel<unsigned> read_texel(cudaSurfaceObject_t handle, Coordinates<int> at, cudaSurfaceBoundaryMode mode) {
  using Of = Images<geometry>;
  const Descriptor image = image_of(handle);
  if constexpr (has_images) {
    if (bound<Of, bytes>(image, at, mode))
      return Channels(Of::type(image)).packed(__builtin_bit_cast(Texel<unsigned>, Of::load(image, at)));
  }
  return {};
}

template <Geometry geometry, unsigned bytes>
__GANTRY_DEVICE void write_texel(cudaSurfaceObject_t handle, Coordinates<int> at, cudaSurfaceBoundaryMode mode,
                                 Texel<unsigned> texel) {
  using Of = Images<geometry>;
  const Descriptor image = image_of(handle);
  if constexpr (has_images) {
    if (bound<Of, bytes>(image, at, mode))
      Of::store(image, at, __builtin_bit_cast(Floats4, Channels(Of::type(image)).unpacked(texel)));
  }
}

}  // namespace __gantry::machine

// Textures and surfaces, as PTX; see gantry_device/textures.h.
#pragma once

namespace __gantry::machine {

// Calls `macro` with the geometry's name, and its coordinates among the operands x, y, z and layer.
#define __GANTRY_BY_GEOMETRY(macro, ...)                                                                       \
  if constexpr (geometry == Geometry::line) { macro("1d", "{%[x]}", __VA_ARGS__) }                             \
  if constexpr (geometry == Geometry::plane) { macro("2d", "{%[x], %[y]}", __VA_ARGS__) }                      \
  if constexpr (geometry == Geometry::volume) { macro("3d", "{%[x], %[y], %[z], %[z]}", __VA_ARGS__) }         \
  if constexpr (geometry == Geometry::lines) { macro("a1d", "{%[layer], %[x]}", __VA_ARGS__) }                 \
  if constexpr (geometry == Geometry::planes) { macro("a2d", "{%[layer], %[x], %[y], %[y]}", __VA_ARGS__) }
#define __GANTRY_PLACE(kind) [handle] "l"(handle), [x] kind(at.x), [y] kind(at.y), [z] kind(at.z), [layer] "r"(at.layer)
#define __GANTRY_CHANNELS(kind) kind(texel.at[0]), kind(texel.at[1]), kind(texel.at[2]), kind(texel.at[3])
#define __GANTRY_BY_CHANNEL(macro, ...)                                        \
  if constexpr (__is_same(Channel, float)) macro(__VA_ARGS__, "f32", "=f");    \
  if constexpr (__is_same(Channel, int)) macro(__VA_ARGS__, "s32", "=r");      \
  if constexpr (__is_same(Channel, unsigned)) macro(__VA_ARGS__, "u32", "=r");

// Nothing may write what a texture reads during a launch, so these may be moved and merged.

template <class Channel>
__GANTRY_DEVICE Texel<Channel> fetch(cudaTextureObject_t handle, int x) {
  Texel<Channel> texel;
#define __GANTRY_FETCH(name, type, kind) \
  asm(name ".v4." type ".s32 {%0, %1, %2, %3}, [%4, {%5}];" : __GANTRY_CHANNELS(kind) : "l"(handle), "r"(x))
  __GANTRY_BY_CHANNEL(__GANTRY_FETCH, "tex.1d")
#undef __GANTRY_FETCH
  return texel;
}

template <Geometry geometry, class Channel>
__GANTRY_DEVICE Texel<Channel> sample(cudaTextureObject_t handle, Coordinates<float> at, float level) {
  Texel<Channel> texel;
#define __GANTRY_SAMPLE(name, list, type, kind)                                                  \
  asm("tex.level." name ".v4." type ".f32 {%0, %1, %2, %3}, [%[handle], " list "], %[level];"    \
      : __GANTRY_CHANNELS(kind) : __GANTRY_PLACE("f"), [level] "f"(level))
#define __GANTRY_SAMPLE_ANY(name, list, ...) __GANTRY_BY_CHANNEL(__GANTRY_SAMPLE, name, list)
  __GANTRY_BY_GEOMETRY(__GANTRY_SAMPLE_ANY)
#undef __GANTRY_SAMPLE_ANY
#undef __GANTRY_SAMPLE
  return texel;
}

// Calls `macro` with the instruction's suffixes, the place, and the data as operands and in the text.
#define __GANTRY_BY_SIZE(name, list, macro, io, mode)                                                          \
  if constexpr (bytes <= 2) macro(name ".b%[bits]." mode, list, "{%[a]}", [a] io "h"(narrow));                 \
  if constexpr (bytes == 4) macro(name ".b32." mode, list, "{%[a]}", [a] io "r"(texel.at[0]));                 \
  if constexpr (bytes == 8) macro(name ".v2.b32." mode, list, "{%0, %1}", io "r"(texel.at[0]), io "r"(texel.at[1])); \
  if constexpr (bytes == 16) macro(name ".v4.b32." mode, list, "{%0, %1, %2, %3}", __GANTRY_CHANNELS(io "r"));
#define __GANTRY_BY_MODE(...)                                                                            \
  if (mode == cudaBoundaryModeZero) { __GANTRY_BY_GEOMETRY(__GANTRY_BY_SIZE, __VA_ARGS__, "zero") }        \
  else if (mode == cudaBoundaryModeClamp) { __GANTRY_BY_GEOMETRY(__GANTRY_BY_SIZE, __VA_ARGS__, "clamp") } \
  else { __GANTRY_BY_GEOMETRY(__GANTRY_BY_SIZE, __VA_ARGS__, "trap") }

template <Geometry geometry, unsigned bytes>
__GANTRY_DEVICE Texel<unsigned> read_texel(cudaSurfaceObject_t handle, Coordinates<int> at, cudaSurfaceBoundaryMode mode) {
  Texel<unsigned> texel{};
  unsigned short narrow = 0;
#define __GANTRY_READ(suffixes, list, data, ...)                             \
  asm volatile("suld.b." suffixes " " data ", [%[handle], " list "];"        \
               : __VA_ARGS__ : __GANTRY_PLACE("r"), [bits] "n"(8 * bytes))
  __GANTRY_BY_MODE(__GANTRY_READ, "=")
#undef __GANTRY_READ
  if constexpr (bytes <= 2) texel.at[0] = narrow;
  return texel;
}

template <Geometry geometry, unsigned bytes>
__GANTRY_DEVICE void write_texel(cudaSurfaceObject_t handle, Coordinates<int> at, cudaSurfaceBoundaryMode mode,
                                 Texel<unsigned> texel) {
  [[maybe_unused]] const auto narrow = static_cast<unsigned short>(texel.at[0]);
#define __GANTRY_WRITE(suffixes, list, data, ...)                            \
  asm volatile("sust.b." suffixes " [%[handle], " list "], " data ";"        \
               : : __VA_ARGS__, __GANTRY_PLACE("r"), [bits] "n"(8 * bytes))
  __GANTRY_BY_MODE(__GANTRY_WRITE, "")
#undef __GANTRY_WRITE
}

#undef __GANTRY_BY_MODE
#undef __GANTRY_BY_SIZE
#undef __GANTRY_BY_CHANNEL
#undef __GANTRY_CHANNELS
#undef __GANTRY_PLACE
#undef __GANTRY_BY_GEOMETRY

}  // namespace __gantry::machine

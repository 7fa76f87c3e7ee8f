#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <gantry/texture_options.hpp>

// Textures on the CPU, by the formulas of CUDA's programming guide.
namespace test {

using Bytes = std::vector<std::byte>;
using Texel = std::array<double, 4>;

/// x, y, z or the layer, and the level.
struct alignas(16) Place {
  float x = 0;
  float y = 0;
  float z = 0;
  float level = 0;
};

std::vector<gantry::TextureFormat> all_formats();
unsigned axes_of(gantry::TextureShape shape);

/// One level. Floating-point channels are multiples of 2^-10 in (-1, 1), and the others any bits.
struct Picture {
  Picture(const gantry::TextureFormat& its_format, const gantry::Extent& its_extent,
          gantry::TextureShape its_shape = gantry::TextureShape::tex2d, std::uint64_t seed = 1);

  gantry::TextureArrayOptions options() const { return {format, extent, shape}; }
  std::size_t offset_of(const gantry::Position& at) const;
  /// As kernels read it.
  Texel texel(const gantry::Position& at) const;
  Texel sample(const gantry::TextureOptions& sampling, const Place& at) const;
  Texel sample_cubic(const gantry::TextureOptions& sampling, const Place& at) const;
  /// The bytes of a box, without gaps.
  Bytes box(const gantry::Position& first, const gantry::Extent& part) const;
  void set_box(const gantry::Position& first, const gantry::Extent& part, const Bytes& values);

  gantry::TextureFormat format;
  gantry::Extent extent;
  gantry::TextureShape shape;
  Bytes bytes;
};

}  // namespace test

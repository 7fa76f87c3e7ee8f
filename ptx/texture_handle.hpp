#pragma once

#include <cstdint>

// What a translated kernel expects of textures and surfaces. Descriptor set 0 is one table of them all, and a handle
// holds an index into that, and all that the kernel must know to do what Vulkan's samplers cannot.
namespace gantry::ptx::textures {

/// Each is an array. A 1D image is a 2D one of one row, and a storage image has unsigned texels of the same size.
enum Binding : std::uint8_t { sampled_images, storage_images, texel_buffers };

struct Field {
  unsigned start;
  unsigned bits;

  constexpr std::uint64_t count() const noexcept { return std::uint64_t{1} << bits; }
  constexpr std::uint64_t holding(std::uint64_t value) const noexcept { return value << start; }
};

constexpr Field index{0, 14};

/// Of an array's texture, or of a surface. Each size is less one. Vulkan's samplers take texel coordinates only without
/// depth or layers, so the kernel divides by the sizes of other textures, which are 1 for normalized coordinates.
namespace image {
constexpr Field width{14, 15};
constexpr Field height{29, 15};
constexpr Field depth{44, 15};
/// The filter is nearest, so the coordinates move to a texel's centre first: dividing could push them over its edge.
constexpr Field centres{59, 1};
constexpr Field texel_bytes_log2{60, 3};
}  // namespace image

/// Of a linear buffer's texture.
constexpr Field texel_count{32, 31};

/// Of a pitched buffer's. Vulkan cannot lay an image over a given pitch, so the kernel addresses and filters.
namespace pitched {
constexpr Field width{14, 14};
constexpr Field height{28, 14};
/// In pairs of texels, less one.
constexpr Field pitch{42, 15};
/// As `AddressMode`.
constexpr Field address_x{57, 2};
constexpr Field address_y{59, 2};
constexpr Field linear{61, 1};
constexpr Field normalized{62, 1};
constexpr Field is_pitched{63, 1};
}  // namespace pitched

}  // namespace gantry::ptx::textures

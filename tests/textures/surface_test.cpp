#include <algorithm>

#include "tests/textures/textures.hpp"

using namespace test;

namespace {

/// As `cudaSurfaceBoundaryMode`.
enum class Boundary { zero, clamp, trap };

struct alignas(16) Spot {
  int x;
  int y;
  int z;
};
using Spots = std::vector<Spot>;

struct Surfaces : Textures {
  /// Writes those bytes, or reads if there are none.
  Bytes access(const gantry::Surface& surface, const Picture& picture, Boundary mode, const Spots& spots,
               const Bytes& written = {}) const {
    const std::size_t size = picture.format.texel_bytes();
    const auto kernel =
        module.kernel<void(SurfaceHandle, int, int, bool, const Spot*, void*, int)>("access_" + std::to_string(size));
    auto texels = stream.upload(written.empty() ? noise<std::byte>(spots.size() * size, 9) : written);
    stream.launch(kernel, gantry::cover(spots.size()), surface, static_cast<int>(picture.shape), static_cast<int>(mode),
                  !written.empty(), stream.upload(spots), texels, static_cast<int>(spots.size()));
    return stream.download(texels);
  }
};

/// Every texel, in order; and so many more on each side of the axes that are no layers.
Spots spots_of(const Picture& picture, int margin = 0) {
  const auto beyond = [&](unsigned axis) { return axis < axes_of(picture.shape) ? margin : 0; };
  Spots spots;
  for (int z = -beyond(2); z < static_cast<int>(picture.extent.depth) + beyond(2); ++z) {
    for (int y = -beyond(1); y < static_cast<int>(picture.extent.height) + beyond(1); ++y) {
      for (int x = -margin; x < static_cast<int>(picture.extent.width) + margin; ++x) spots.push_back({x, y, z});
    }
  }
  return spots;
}

gantry::Position clamped(const Picture& picture, const Spot& spot) {
  const auto clamp = [](int at, std::size_t size) { return std::clamp(at, 0, static_cast<int>(size) - 1); };
  return {clamp(spot.x, picture.extent.width), clamp(spot.y, picture.extent.height),
          clamp(spot.z, picture.extent.depth)};
}

bool is_inside(const Picture& picture, const Spot& spot) {
  return std::min({spot.x, spot.y, spot.z}) >= 0 && clamped(picture, spot) == gantry::Position(spot.x, spot.y, spot.z);
}

}  // namespace

#define SURFACE_TEST(name) TEST_CASE_METHOD(Surfaces, name, "[texture]")

SURFACE_TEST("a surface reads and writes the bits of every format, in every shape") {
  if (lacks_textures()) return;
  for (const TextureFormat& format : all_formats()) {
    for (const TextureShape shape : all_shapes) {
      CAPTURE(format.type, format.channels, shape);
      const Picture before(format, extent_for(shape), shape, 1);
      const Picture after(format, extent_for(shape), shape, 2);
      const TextureArray array = upload(before, true);
      const gantry::Surface surface = device.create_surface(array);
      CHECK_SAME(access(surface, before, Boundary::trap, spots_of(before)), before.bytes);
      access(surface, before, Boundary::trap, spots_of(before), after.bytes);
      CHECK_SAME(stream.download<std::byte>(array), after.bytes);
    }
  }
}

SURFACE_TEST("outside a surface, an access is clamped or left out") {
  if (lacks_textures()) return;
  for (const TextureShape shape : all_shapes) {
    for (const TextureFormat& format : {TextureFormat{ChannelType::unorm8}, {ChannelType::int32, 2}}) {
      CAPTURE(shape, format.type);
      Picture picture(format, extent_for(shape), shape);
      const TextureArray array = upload(picture, true);
      const gantry::Surface surface = device.create_surface(array);
      Spots spots = spots_of(picture, 2);
      for (const Boundary mode : {Boundary::zero, Boundary::clamp}) {
        Bytes expected;
        for (const Spot& spot : spots) {
          const bool is_zero = mode == Boundary::zero && !is_inside(picture, spot);
          std::ranges::copy(is_zero ? Bytes(format.texel_bytes()) : picture.box(clamped(picture, spot), {1}),
                            std::back_inserter(expected));
        }
        CHECK_SAME(access(surface, picture, mode, spots), expected);
      }
      std::erase_if(spots, [&](const Spot& spot) { return is_inside(picture, spot); });
      access(surface, picture, Boundary::zero, spots, noise<std::byte>(spots.size() * format.texel_bytes(), 3));
      const Bytes corner = noise<std::byte>(format.texel_bytes(), 4);
      access(surface, picture, Boundary::clamp, {spots.back()}, corner);
      picture.set_box(clamped(picture, spots.back()), {1}, corner);
      CHECK_SAME(stream.download<std::byte>(array), picture.bytes);
    }
  }
}

SURFACE_TEST("by default, an access outside a surface is a fault") {
  if (lacks_textures()) return;
  const Outcome outcome = scenario("write_outside_surface");
  CHECK((outcome.says("first: device_fault") || (runs_amds_code(device) && outcome.status != 0)));
}

SURFACE_TEST("kernels make each level of an array from the one before") {
  if (lacks_textures()) return;
  if (lacks(Feature::mipmaps, [&] { device.allocate_array({.extent = {2, 2}, .levels = 2}); })) return;
  const auto resample = module.kernel<Resample>("resample");
  const Picture picture({}, {16, 16});
  const TextureArray array = device.allocate_array({.extent = {16, 16}, .levels = 5, .writable = true});
  stream.copy(picture.bytes, array);
  for (std::uint32_t level = 1; level < 5; ++level) {
    const TextureArray above = device.allocate_array({.extent = array.level(level - 1).extent()});
    const auto size = static_cast<float>(16 >> level);
    stream.copy(array.level(level - 1), above);
    stream.launch(resample, {.block = {16, 16}}, device.create_texture(above, {{}, Filter::linear, true}),
                  device.create_surface(array, level), size, size, 4.0F);
  }
  double sum = 0;
  for (std::size_t i = 0; i < 256; ++i) sum += picture.texel({i % 16, i / 16})[0];
  CHECK(std::abs(stream.download<float>(array.level(4)).at(0) - sum) < 1e-3);
  CHECK_SAME(stream.download<std::byte>(array), picture.bytes);
}

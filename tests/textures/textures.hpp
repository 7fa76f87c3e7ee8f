#pragma once

#include "tests/support/fixture.hpp"
#include "tests/textures/reference.hpp"

namespace test {

using gantry::AddressMode;
using gantry::ChannelType;
using gantry::Extent;
using gantry::Filter;
using gantry::SurfaceHandle;
using gantry::Texture;
using gantry::TextureArray;
using gantry::TextureFormat;
using gantry::TextureHandle;
using gantry::TextureOptions;
using gantry::TextureShape;

inline constexpr std::array all_shapes{TextureShape::tex1d, TextureShape::tex2d, TextureShape::tex3d,
                                       TextureShape::tex1d_layered, TextureShape::tex2d_layered};

/// The axes of that extent which the shape has.
inline Extent extent_for(TextureShape shape, const Extent& extent = {13, 7, 5}) {
  const bool is_flat = shape == TextureShape::tex1d || shape == TextureShape::tex2d;
  return {extent.width, axes_of(shape) == 1 ? 1 : extent.height, is_flat ? 1 : extent.depth};
}

struct Textures : Fixture {
  using Resample = void(TextureHandle, SurfaceHandle, float, float, float);

  bool lacks_textures() {
    if (lacks(Feature::textures, [&] { device.allocate_array({.extent = {1, 1}}); })) return true;
    module = device.load_module(data("textures.gantry"));
    return false;
  }

  TextureArray upload(const Picture& picture, bool writable = false) const {
    gantry::TextureArrayOptions options = picture.options();
    options.writable = writable;
    return device.upload_array(picture.bytes, options);
  }

  gantry::Module module;
};

}  // namespace test

#define TEXTURE_TEST(name) TEST_CASE_METHOD(test::Textures, name, "[texture]")

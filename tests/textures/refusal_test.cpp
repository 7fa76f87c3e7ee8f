#include "tests/textures/textures.hpp"

using namespace test;
using gantry::TextureArrayOptions;

TEXTURE_TEST("a device tells what it can do with a format, and nothing of one that does not exist") {
  CHECK(device.texture_support({}).arrays == device.supports(Feature::textures));
  CHECK_FALSE(device.texture_support({ChannelType::uint8, 3}).arrays);
  if (lacks(Feature::textures, [&] { device.texture_limits(); })) return;
  const gantry::TextureLimits& limits = device.texture_limits();
  const std::array most{limits.max_tex1d, limits.max_tex2d, limits.max_tex3d, limits.max_tex1d_layered,
                        limits.max_tex2d_layered};
  for (const TextureShape shape : all_shapes) {
    const Extent& limit = most.at(static_cast<std::size_t>(shape));
    for (const Extent& extent : {Extent(limit.width), Extent(1, limit.height), Extent(1, 1, limit.depth)}) {
      const Picture picture({ChannelType::uint8}, extent, shape);
      const TextureArray array = upload(picture);
      CHECK_SAME(stream.download<std::byte>(array), picture.bytes);
    }
    refused(
        limit_exceeded, [&] { device.allocate_array({{}, {limit.width + 1}, shape}); }, std::to_string(limit.width));
  }
}

TEXTURE_TEST("an array or a texture that cannot be is refused with the reason") {
  if (lacks_textures()) return;
  const auto array_of = [&](const TextureArrayOptions& options) {
    return [this, options] { device.allocate_array(options); };
  };
  refused(invalid_argument, array_of({{ChannelType::uint8, 3}, {1}}), "1, 2 or 4");
  refused(invalid_argument, array_of({{}, {2, 2, 2}}), "tex2d", "too many axes");
  refused(invalid_argument, array_of({{}, {2, 2}, TextureShape::tex1d_layered}), "layers in the depth");
  refused(invalid_argument, array_of({.extent = {7, 2}, .levels = 4}), "1 to 3 levels");
  refused(invalid_argument, array_of({.extent = {7, 2}, .levels = 0}), "1 to 3 levels");

  const TextureArray floats = device.allocate_array({.extent = {4, 4}});
  const TextureArray integers = device.allocate_array({{ChannelType::uint8}, {4, 4}, TextureShape::tex2d, 1, true});
  refused(invalid_argument, [&] { device.create_texture(floats, {AddressMode::wrap}); }, "normalized_coordinates");
  refused(
      invalid_argument, [&] { device.create_texture(integers, {.filter = Filter::linear}); }, "uint8x1", "normalized");
  refused(invalid_argument, [&] { device.create_texture(TextureArray()); }, "empty");
  refused(invalid_argument, [&] { wrapped_device().create_texture(floats); }, "belongs");
  refused(invalid_argument, [&] { device.create_surface(floats); }, "writable");
  refused(invalid_argument, [&] { device.create_surface(integers, 1); }, "no level 1");
  if (device.supports(Feature::mipmaps)) {
    refused(
        invalid_argument, [&] { device.create_texture(device.allocate_array({.extent = {4}, .levels = 2})); },
        "normalized_coordinates");
  }
  lacks(Feature::address_mode_per_axis,
        [&] { device.create_texture(floats, {{AddressMode::clamp, AddressMode::border}}); });
}

TEXTURE_TEST("a buffer under a texture must be aligned, as every whole one is") {
  if (lacks_textures()) return;
  const gantry::TextureLimits& limits = device.texture_limits();
  std::vector<Buffer<float>> small;
  for (std::size_t i = 1; i < 20; ++i) CHECK(device.create_texture(small.emplace_back(device.allocate<float>(i)), {}));
  const auto buffer = device.allocate<float>(4096);
  const auto start = std::to_string(limits.alignment_bytes);
  const auto pitch = std::to_string(limits.pitch_alignment_bytes);
  CHECK(device.create_texture(buffer.subspan(limits.alignment_bytes / 4), {}));
  CHECK(device.create_texture(pitched(buffer, {3, 3}, {limits.pitch_alignment_bytes}), {}));
  refused(
      invalid_argument, [&] { device.create_texture(buffer.subspan(1), {}); }, "start needs an alignment of " + start);
  refused(
      invalid_argument, [&] { device.create_texture(pitched(buffer, {3, 3}), {}); },
      "pitch needs an alignment of " + pitch);
  refused(invalid_argument, [&] { device.create_texture(pitched(buffer, {64, 2, 2}), {}); }, "one slice");
  refused(invalid_argument, [&] { device.create_texture(buffer.subspan(0, 3), {.channels = 2}); }, "whole number");
  refused(invalid_argument, [&] { device.create_texture(buffer.subspan(0, 0), {}); }, "empty");
  refused(invalid_argument, [&] { device.create_texture(buffer, {ChannelType::int32}); }, "nothing is converted");
  refused(invalid_argument, [&] { device.create_texture(buffer, {}, {.filter = Filter::linear}); }, "tex1Dfetch");
  const gantry::View<const float> vast(device, buffer.data(), limits.max_linear + 1);
  refused(limit_exceeded, [&] { device.create_texture(vast, {}); }, std::to_string(limits.max_linear));
}

TEXTURE_TEST("a copy of texels, or a launch, that does not fit is refused") {
  if (lacks_textures()) return;
  const Picture picture({ChannelType::unorm8, 4}, {4, 4});
  const TextureArray array = upload(picture);
  const TextureArray floats = device.allocate_array({.extent = {4, 4}});
  Words words(16);
  refused(invalid_argument, [&] { array.box({2, 2}, {3, 1}); }, "3x1x1");
  refused(invalid_argument, [&] { stream.copy(Words(15), array); }, "4x4x1", "15");
  refused(invalid_argument, [&] { stream.copy(gantry::pitched(words, {8, 2}), array); }, "8x2x1");
  refused(invalid_argument, [&] { stream.copy(std::vector<float>(16), array); }, "floating point", "unorm8x4");
  refused(invalid_argument, [&] { stream.copy(words, floats); }, "integer", "float32x1");
  refused(invalid_argument, [&] { stream.download<std::uint16_t>(array); }, "2 bytes");
  refused(invalid_argument, [&] { stream.copy(floats, array); }, "same extent and format");
  refused(invalid_argument, [&] { stream.copy(array.box({0}, {2, 2}), array.box({1, 1}, {2, 2})); }, "overlap");
  refused(invalid_argument, [&] { stream.copy(words, gantry::TextureRegion()); }, "empty");
  const Stream foreign = wrapped_device().create_stream();
  refused(invalid_argument, [&] { foreign.copy(words, array); }, "belongs");
  CHECK_SAME(stream.download<std::byte>(array), picture.bytes);

  const auto narrow = module.kernel<void(TextureHandle, TextureHandle, int*)>("sample_narrow");
  const Texture texture = device.create_texture(array);
  const Texture foreigners = foreign.device().create_texture(foreign.device().allocate_array({.extent = {1}}));
  refused(invalid_argument, [&] { stream.launch(narrow, {}, texture, Texture(), nullptr); }, "texture is empty");
  refused(invalid_argument, [&] { stream.launch(narrow, {}, foreigners, texture, nullptr); }, "belongs");
  refused(
      signature_mismatch, [&] { module.kernel<void(TextureHandle, TextureHandle, TextureHandle)>("sample_narrow"); },
      "handle");
  refused(
      signature_mismatch, [&] { module.kernel<void(float*, TextureHandle, int*)>("sample_narrow"); }, "parameter 1");
}

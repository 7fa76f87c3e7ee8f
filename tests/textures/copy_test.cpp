#include "tests/textures/textures.hpp"

using namespace test;
using gantry::MemoryKind;
using gantry::Position;

namespace {

constexpr Position first{2, 1, 1};
constexpr Extent part{9, 4, 3};

Position start_for(TextureShape shape, const Position& at) {
  const Extent has = extent_for(shape);
  return {at.x, has.height == 1 ? 0 : at.y, has.depth == 1 ? 0 : at.z};
}

}  // namespace

TEXTURE_TEST("a region is copied to and from each kind of memory, whatever its alignment and pitches") {
  if (lacks_textures()) return;
  const TextureFormat format = GENERATE(TextureFormat{ChannelType::uint8}, TextureFormat{ChannelType::unorm16, 4});
  for (const TextureShape shape : all_shapes) {
    Picture picture(format, extent_for(shape), shape);
    const TextureArray array = upload(picture);
    const Position start = start_for(shape, first);
    const Extent extent = extent_for(shape, part);
    const Extent rows{extent.width * format.texel_bytes(), extent.height, extent.depth};
    const auto round_trip = [&](auto&& memory, std::size_t offset, gantry::Pitches pitches, std::uint64_t seed) {
      CAPTURE(shape, offset, pitches.row_bytes, pitches.slice_bytes, seed);
      const Bytes background = noise<std::byte>(memory.size(), seed);
      const auto side = pitched(memory.subspan(offset), rows, pitches);
      Bytes expected = background;
      Bytes got(memory.size());
      Bytes packed = picture.box(start, extent);
      stream.copy(background, memory);
      stream.copy(array.box(start, extent), side);
      stream.copy(memory, got);
      stream.copy(packed, gantry::pitched(std::span(expected).subspan(offset), rows, pitches));
      CHECK_SAME(got, expected);

      packed = noise<std::byte>(packed.size(), seed + offset + pitches.row_bytes);
      stream.copy(packed, side);
      stream.copy(side, array.box(start, extent));
      picture.set_box(start, extent, packed);
      CHECK_SAME(stream.download<std::byte>(array), picture.bytes);
    };
    Bytes pageable(2000);
    auto pinned = device.allocate_pinned<std::byte>(2000);
    auto on_device = device.allocate<std::byte>(2000);
    auto unified = device.allocate<std::byte>(2000, {.kind = MemoryKind::unified});
    for (const auto& [offset, pitches] :
         {std::pair<std::size_t, gantry::Pitches>{0, {}}, {8, {80, 400}}, {3, {}}, {0, {75}}, {0, {80, 328}}}) {
      round_trip(gantry::View<std::byte>(on_device), offset, pitches, 1);
      round_trip(gantry::View<std::byte>(unified), offset, pitches, 2);
      round_trip(std::span(pageable), offset, pitches, 3);
      round_trip(std::span(pinned), offset, pitches, 4);
    }
  }
}

TEXTURE_TEST("regions are copied between arrays of any two shapes, and within one") {
  if (lacks_textures()) return;
  const TextureFormat format{ChannelType::float16, 2};
  for (const TextureShape one : all_shapes) {
    const Picture source(format, extent_for(one), one);
    const TextureArray from = upload(source);
    for (const TextureShape other : all_shapes) {
      CAPTURE(one, other);
      Picture target(format, extent_for(other), other, 2);
      const TextureArray to = upload(target);
      const Extent extent = extent_for(one, extent_for(other, {4, 4, 3}));
      const Position start = start_for(other, {8, 3, 2});
      stream.copy(from.box(start_for(one, first), extent), to.box(start, extent));
      device.copy(to.box(start, extent), to.box({0}, extent));
      for (const Position& at : {start, Position()})
        target.set_box(at, extent, source.box(start_for(one, first), extent));
      CHECK_SAME(stream.download<std::byte>(to), target.bytes);
    }
  }
}

TEXTURE_TEST("large arrays are made from host or device data, and come back whole") {
  if (lacks_textures()) return;
  const auto [shape, extent] = GENERATE(table<TextureShape, Extent>({{TextureShape::tex2d, {1500, 1100}},
                                                                     {TextureShape::tex3d, {90, 70, 201}},
                                                                     {TextureShape::tex1d_layered, {3000, 1, 300}}}));
  const Words words = noise(extent.width * extent.height * extent.depth);
  const gantry::TextureArrayOptions options{{ChannelType::unorm8, 4}, extent, shape};
  const TextureArray from_host = device.upload_array(words, options);
  const TextureArray from_device = device.upload_array(stream.upload(words), options);
  CHECK_SAME(stream.download<std::uint32_t>(from_host), words);
  const TextureArray from_bytes = device.upload_array(noise<unsigned char>(8), {.extent = {2}});
  CHECK_SAME(stream.download<unsigned char>(from_bytes), noise<unsigned char>(8));
  Words got(words.size());
  device.copy(from_device, got);
  CHECK_SAME(got, words);
  CHECK((from_host.device() == device && from_host.options().extent == extent));
}

TEXTURE_TEST("empty arrays and regions copy nothing") {
  if (lacks_textures()) return;
  const Picture picture({}, {4, 4});
  const TextureArray array = upload(picture);
  const TextureArray empty = device.upload_array(std::vector<float>(), {.extent = {0, 4}});
  stream.copy(empty, array.box({4}, {0, 4}));
  stream.copy(std::vector<float>(), array.box({1, 1}, {3, 0}));
  CHECK(stream.download<float>(empty).empty());
  CHECK_SAME(stream.download<std::byte>(array), picture.bytes);
  refused(invalid_argument, [&] { device.create_texture(empty); }, "at least one texel");
}

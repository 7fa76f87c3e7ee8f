// Regions of arrays, and copies with them.

#include "api/src/texture_copy.hpp"

#include "api/src/allocate.hpp"
#include "api/src/texture_state.hpp"
#include "api/src/transfer.hpp"

namespace gantry {

using namespace detail;

namespace {

const Texels& texels_of(const DeviceState& device, const TextureRegion& region) {
  const Texels& texels = Access::state(region);
  device.require_own(&require(texels.array, "texture region").device, "texture array");
  return texels;
}

Box box_of(const Texels& texels) noexcept {
  return {texels.extent.width * texels.array->options.format.texel_bytes(), texels.extent.height, texels.extent.depth};
}

Side side_of(const Texels& texels) noexcept {
  const std::size_t texel = texels.array->options.format.texel_bytes();
  return {
      .array = texels.array, .level = texels.level, .first = {texels.first.x * texel, texels.first.y, texels.first.z}};
}

/// With a pitch on each axis that the backend can use, if the box has one.
Pitches pitches_for(const Box& box, Pitches pitches) noexcept {
  if (box.rows == 1) pitches.row_bytes = box.slices == 1 ? box.bytes : pitches.slice_bytes;
  if (box.slices == 1) pitches.slice_bytes = pitches.row_bytes * box.rows;
  return pitches;
}

bool suits_backend(const Side& buffer, const Box& box, std::size_t texel) noexcept {
  const auto [row, slice] = pitches_for(box, buffer.pitches);
  return buffer.address % texel == 0 && row % texel == 0 && slice % row == 0 && slice <= backend::most_pitch_bytes;
}

void route_through_buffer(StreamState& stream, const Side& from, const Side& to, const Box& box) {
  if (stream.in_foreign_capture())
    stream.require_uncaptured("a copy of texels that needs memory of its own, in a capture that Gantry did not begin,");
  const Pieces pieces = Pieces::of_at_most(box, 64 * mebibyte);
  const Allocation between = allocate(stream.device(), {.kind = MemoryKind::device}, pieces[0].box.volume(), 1,
                                      stream.capture() ? nullptr : &stream.timeline());
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Piece piece = pieces[i];
    const Side middle{.address = address_of(between.data), .pitches = packed(piece.box)};
    route(stream, from.at(piece), middle, piece.box);
    route(stream, middle, to.at(piece), piece.box);
  }
}

bool overlap(const Texels& one, const Texels& other) noexcept {
  const auto meet = [&](std::size_t Position::* start, std::size_t Extent::* count) {
    return one.first.*start < other.first.*start + other.extent.*count &&
           other.first.*start < one.first.*start + one.extent.*count;
  };
  return one.array == other.array && one.level == other.level && meet(&Position::x, &Extent::width) &&
         meet(&Position::y, &Extent::height) && meet(&Position::z, &Extent::depth);
}

}  // namespace

void detail::copy_texels(StreamState& stream, const Elements& elements, const TextureRegion& region, bool to_array) {
  const Texels& texels = texels_of(stream.device(), region);
  const TextureFormat& format = texels.array->options.format;
  check_elements(elements, format);
  const Box box = gantry::box_of(texels);
  const Range& range = elements.range;
  const std::size_t bytes = checked_bytes(stream.device(), range, elements.size);
  if (bytes != box.volume() || (bytes != 0 && range.shape != nullptr && box_of(range, elements.size) != box)) {
    fail(ErrorCode::invalid_argument, "a copy between ", to_text(texels.extent), " texels of ", format.texel_bytes(),
         " bytes and ", range.shape != nullptr ? to_text(range.shape->extent) : text::join(range.count),
         " elements of ", elements.size, " needs both sides alike; take a box or a subspan of the larger");
  }
  if (bytes == 0) return;
  const Side buffer = side_of(stream.device(), range, box);
  const Side array = gantry::side_of(texels);
  const bool is_direct = buffer.is_pageable() || suits_backend(buffer, box, format.texel_bytes());
  (is_direct ? route : route_through_buffer)(stream, to_array ? buffer : array, to_array ? array : buffer, box);
}

void detail::copy_texels(StreamState& stream, const TextureRegion& from, const TextureRegion& to) {
  const Texels& source = texels_of(stream.device(), from);
  const Texels& target = texels_of(stream.device(), to);
  if (source.extent != target.extent || from.format() != to.format()) {
    fail(ErrorCode::invalid_argument, "a copy from ", to_text(source.extent), " texels of ", to_text(from.format()),
         " to ", to_text(target.extent), " of ", to_text(to.format()),
         " needs the same extent and format on both sides");
  }
  const Box box = gantry::box_of(source);
  if (box.volume() == 0) return;
  if (gantry::overlap(source, target))
    fail(ErrorCode::invalid_argument, "the two sides of a copy of texels overlap; copy through another array");
  const TextureShape shape = source.array->options.shape;
  const bool is_direct =
      shape == target.array->options.shape && stream.device().driver->textures()->copies_between(shape);
  (is_direct ? route : route_through_buffer)(stream, gantry::side_of(source), gantry::side_of(target), box);
}

void detail::copy_texels_directly(StreamState& stream, const Side& from, const Side& to, const Box& box,
                                  const char* uncapturable) {
  const std::size_t texel = (from.array != nullptr ? from : to).array->options.format.texel_bytes();
  const auto place_of = [&](const Side& side) -> backend::TexelPlace {
    if (side.array == nullptr) return {.address = side.address, .pitches = pitches_for(box, side.pitches)};
    return {side.array->array.get(), side.level, {side.first.x / texel, side.first.y, side.first.z}};
  };
  const backend::TexelCopy copy{place_of(from), place_of(to), {box.bytes / texel, box.rows, box.slices}, texel};
  stream.enqueue([&](backend::Stream& target, NodeRecord* node) {
    if (node != nullptr) {
      if (uncapturable != nullptr) StreamState::refuse_in_capture(uncapturable);
      node->bytes = box.volume();
      node->manner.pitched = true;
      for (const Side* side : {&from, &to}) {
        side->array != nullptr ? node->retained.add(side->array->shared_from_this())
                               : node->retained.add(stream.device(), side->address);
      }
    }
    return stream.watched([&] { return Work{Work::Kind::copy, box.volume(), from.in_host_memory, to.in_host_memory}; },
                          [&] { return stream.device().driver->textures()->copy_texels(target, copy); });
  });
}

TextureRegion::TextureRegion(const TextureArray& array, Location where) : TextureRegion(array.level(0, where)) {}

Device TextureRegion::device() const noexcept {
  return Device(state_.array != nullptr ? &state_.array->device : nullptr);
}

const TextureFormat& TextureRegion::format() const { return require(state_.array, "texture region").options.format; }

TextureRegion TextureRegion::box(const Position& first, const Extent& part, Location where) const {
  offset_of_box(Shape(state_.extent, {}), first, part, 1, where);
  const Position& start = state_.first;
  return Access::make<TextureRegion>(
      Texels{state_.array, state_.level, {start.x + first.x, start.y + first.y, start.z + first.z}, part});
}

Device TextureArray::device() const noexcept { return Device(state_ ? &state_->device : nullptr); }

const TextureArrayOptions& TextureArray::options() const { return require(state_, "texture array").options; }

TextureRegion TextureArray::level(std::uint32_t index, Location where) const& {
  return enter(where, [&] {
    if (index >= options().levels)
      fail(ErrorCode::invalid_argument, "there is no level ", index, " in an array of ", options().levels);
    return Access::make<TextureRegion>(Texels{state_.get(), index, {}, backend::extent_of_level(options(), index)});
  });
}

void StreamRef::copy(const TextureRegion& from, const TextureRegion& to, Location where) const {
  enter(where, [&] { detail::copy_texels(usable(state_), from, to); });
}

void StreamRef::copy_texels(const Elements& elements, const TextureRegion& region, bool to_array,
                            Location where) const {
  enter("Stream::copy", where, [&] { detail::copy_texels(usable(state_), elements, region, to_array); });
}

}  // namespace gantry

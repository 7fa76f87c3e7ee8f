// Textures and surfaces, over the handles of texture_handle.hpp.

#include <array>
#include <bit>

#include <gantry/texture_options.hpp>

#include "ptx/lower/instructions.hpp"
#include "ptx/lower/reports.hpp"
#include "ptx/texture_handle.hpp"

namespace gantry::ptx::lower {
namespace {

using namespace textures;
using Channels = std::array<Term, 4>;

constexpr Scalar s32{Scalar::Kind::signed_integer, 32};

/// The operand `[handle, {coordinates}]`.
class Place {
 public:
  Place(Step& step, std::size_t operand) : step_(step), written_(step.operand(operand)) {
    constexpr std::array geometries{Geometry::plane, Geometry::plane, Geometry::volume, Geometry::layers,
                                    Geometry::layers};
    const std::size_t chosen = step.require({"1d", "2d", "3d", "a1d", "a2d"});
    geometry = geometries.at(chosen);
    axes = chosen % 3 + 1;
    const Position& position = step.statement.position;
    if (!step.frame.context.target.textures) unsupported(position, "a texture, which needs Feature::textures");
    if (written_.kind != Written::Kind::address || written_.items.empty())
      malformed(position, '\'', step.statement.opcode, "' needs a handle and coordinates in brackets");
    const auto named = step.look_up(written_.name);
    if (written_.items.size() != 1 || written_.value != 0 || !named || named->declaration->storage != Storage::reg)
      unsupported(position, "a texture reference or a sampler; pass a texture object instead");
    handle_ = step.read({.kind = Written::Kind::name, .name = written_.name}, u64);
  }

  Term field(Field which) const {
    const bool is_low = which.start + which.bits <= 32;
    const Term bits = is_low              ? handle_.low() >> which.start
                      : which.start >= 32 ? handle_.high() >> (which.start - 32)
                                          : (handle_ >> which.start).low();
    return bits & (which.count() - 1);
  }
  Term flag(Field which) const { return ~equal(field(which), 0); }

  /// Those of the axes, and then the layer, which is written first.
  std::vector<Term> coordinates(Scalar type) const {
    const bool layered = geometry == Geometry::layers;
    const Written& list = written_.items.front();
    const auto items = list.kind == Written::Kind::vector ? std::span(list.items) : std::span(&list, 1);
    if (items.size() < axes + (layered ? 1 : 0) || items.size() > 4)
      malformed(step_.statement.position, '\'', step_.statement.opcode, "' needs another number of coordinates");
    std::vector<Term> values;
    for (const Written& item : items.subspan(layered ? 1 : 0, axes)) values.push_back(step_.read(item, type));
    if (layered) values.push_back(step_.read(items.front(), u32));
    return values;
  }

  Geometry geometry;
  std::size_t axes;

 private:
  Step& step_;
  const Written& written_;
  Term handle_;
};

Channels new_channels(Builder& builder, Type type) {
  return {builder.new_register(type), builder.new_register(type), builder.new_register(type),
          builder.new_register(type)};
}

Channels read_into(const Channels& results, Op op, std::vector<Value> operands, Image image) {
  results[0].builder->add(
      {.op = op, .results = {results.begin(), results.end()}, .operands = std::move(operands), .image = image});
  return results;
}

/// Zero unless `is_inside`; but the index is inside in any case.
Channels fetch(const Place& place, Scalar type, const Term& texel, const Term& is_inside) {
  Channels channels = read_into(new_channels(*texel.builder, type_of(type)), Op::fetch, {place.field(index), texel},
                                {.is_signed = type.is_signed()});
  for (Term& channel : channels) channel = select(is_inside, channel, 0);
  return channels;
}

void assign(const Channels& targets, const Channels& values) {
  for (std::size_t i = 0; i < targets.size(); ++i) targets[i].builder->assign(targets[i], values[i]);
}

/// One axis of a pitched texture.
class Axis {
 public:
  struct Tap {
    Term texel;
    Term is_inside;
  };

  Axis(const Place& place, Field last, Field mode, const Term& coordinate)
      : last_(place.field(last)), mode_(place.field(mode)) {
    const auto fraction = [](const Term& x) { return x - x.apply(Op::floor); };
    const auto number = [&](double value) { return coordinate.like_float(value); };
    const Term folded = fraction(coordinate * number(0.5)) * number(2);
    const Term mirrored = folded.apply(Op::minimum, number(2) - folded);
    const Term repeated =
        select(is(AddressMode::wrap), fraction(coordinate), select(is(AddressMode::mirror), mirrored, coordinate));
    const Term size = (last_ + 1).to(Type::f32);
    const Term scaled = select(place.flag(pitched::normalized), repeated * size, coordinate);
    const Term bounded = scaled.apply(Op::maximum, number(-2)).apply(Op::minimum, size + number(2));
    const Term at = select(place.flag(pitched::linear), bounded - number(0.5), bounded);
    first_ = at.apply(Op::floor).to(Type::i32, true);
    weight = fraction(at);
  }

  /// The first, or the one after it.
  Tap tap(unsigned offset) const {
    const Term wanted = first_ + offset;
    const Term is_inside = ~greater(wanted, last_);
    const Term takes_last = is_negative(wanted) ^ ~is(AddressMode::wrap);
    return {select(is_inside, wanted, select(takes_last, last_, 0)), is_inside | ~is(AddressMode::border)};
  }

  Term weight;

 private:
  Term is(AddressMode mode) const { return equal(mode_, static_cast<unsigned>(mode)); }

  Term last_;
  Term mode_;
  Term first_;
};

void sample_pitched(const Channels& results, const Place& place, Scalar type, std::span<const Term> at) {
  const Axis x(place, pitched::width, pitched::address_x, at[0]);
  const Axis y(place, pitched::height, pitched::address_y, at[1]);
  const Term pitch = (place.field(pitched::pitch) + 1) * 2;
  const auto texel = [&](unsigned right, unsigned down) {
    const Axis::Tap column = x.tap(right);
    const Axis::Tap row = y.tap(down);
    return fetch(place, type, row.texel * pitch + column.texel, column.is_inside & row.is_inside);
  };
  // A neighbour without weight must not matter, even if it is infinite.
  const auto mix = [](Channels one, const Channels& other, const Term& weight) {
    for (std::size_t i = 0; i < one.size(); ++i)
      one[i] = select(equal(weight, 0), one[i], one[i] * (weight.like_float(1) - weight) + other[i] * weight);
    return one;
  };
  assign(results, texel(0, 0));
  if (!type.is_float()) return;
  results[0].builder->when(place.flag(pitched::linear), [&] {
    const Channels upper = mix(results, texel(1, 0), x.weight);
    const Channels lower_left = texel(0, 1);
    assign(results, mix(upper, mix(lower_left, texel(1, 1), x.weight), y.weight));
  });
}

void sample_image(const Channels& results, const Place& place, Scalar type, std::vector<Term> at, const Term& level) {
  const Term half = level.like_float(0.5);
  constexpr std::array sizes{image::width, image::height, image::depth};
  for (std::size_t axis = 0; axis < place.axes && place.geometry != Geometry::plane; ++axis) {
    const Term scale = half.like_float(1) / (place.field(sizes.at(axis)) + 1).to(Type::f32);
    at[axis] = select(place.flag(image::centres), at[axis].apply(Op::floor) + half, at[axis]) * scale;
  }
  if (place.geometry == Geometry::layers) at.back() = at.back().to(Type::f32);
  if (place.axes == 1) at.insert(at.begin() + 1, half);
  std::vector<Value> operands{place.field(index), level};
  operands.insert(operands.end(), at.begin(), at.end());
  read_into(results, Op::sample, std::move(operands), {place.geometry, type.is_signed()});
}

void tex(Step& step) {
  Builder& builder = step.builder;
  const bool has_level = step.choose({"base", "level"}) == 1;
  const Place place(step, 1);
  step.require({"v4"});
  const Scalar type = step.type("usf", 32, 32);
  const Scalar coordinate = step.type("sf", 32, 32);
  const std::vector<Term> at = place.coordinates(coordinate);
  if (!coordinate.is_float()) {
    if (at.size() != 1) step.refuse();
    const Term is_inside = less(at[0], place.field(texel_count));
    step.write_vector(type, fetch(place, type, select(is_inside, at[0], 0), is_inside));
    return;
  }
  const Term level = has_level ? step.read(2, coordinate) : builder.constant(Type::f32, 0);
  const Channels results = new_channels(builder, type_of(type));
  if (place.geometry == Geometry::plane && place.axes == 2) {
    builder.when(
        place.flag(pitched::is_pitched), [&] { sample_pitched(results, place, type, at); },
        [&] { sample_image(results, place, type, at, level); });
  } else {
    sample_image(results, place, type, at, level);
  }
  step.write_vector(type, results);
}

/// What `suld` and `sust` share. The data is one texel, in up to four words.
class SurfaceAccess {
 public:
  SurfaceAccess(Step& step, std::size_t operand) : step_(step), place_(step, operand) {
    step.require({"b"});
    step.choose({"ca", "cg", "cs", "cv", "wb", "wt"});
    if (const auto vector = step.choose({"v2", "v4"})) lanes = 2U << *vector;
    type = step.type("b", 8, 64);
    if (bytes() > 16) step.refuse();
  }

  unsigned bytes() const noexcept { return lanes * type.bytes(); }
  Image image() const noexcept { return {place_.geometry, false, static_cast<std::uint8_t>(bytes())}; }

  /// Builds `access(operands)` for where the boundary mode lets it happen.
  void perform(const std::function<void(std::vector<Value>)>& access) {
    enum Mode : std::uint8_t { traps, clamps, zero };
    const auto mode = static_cast<Mode>(step_.require({"trap", "clamp", "zero"}));
    Builder& builder = step_.builder;
    std::vector<Term> at = place_.coordinates(s32);
    if (place_.axes == 1) at.insert(at.begin() + 1, builder.word(0));
    const auto shift = static_cast<unsigned>(std::countr_zero(bytes()));
    // Vulkan's images are read and written by whole texels only.
    const Term fits = equal(place_.field(image::texel_bytes_log2), shift) & equal(at[0] & (bytes() - 1), 0);
    at[0] = shift_right(at[0], shift, true);

    constexpr std::array sizes{image::width, image::height, image::depth};
    Term is_inside = builder.truth(true);
    std::vector<Value> operands{place_.field(index)};
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
      const Term last = place_.field(sizes.at(axis));
      if (mode != clamps) is_inside = is_inside & ~greater(at[axis], last);
      operands.push_back(mode == clamps ? lesser_of(greater_of(at[axis], 0, true), last, true) : at[axis]);
    }
    builder.when(mode == traps ? ~(fits & is_inside) : ~fits, [&] { trap(step_); });
    builder.when(is_inside, [&] { access(operands); });
  }

  unsigned lanes = 1;
  Scalar type;

 private:
  Step& step_;
  Place place_;
};

void suld(Step& step) {
  SurfaceAccess surface(step, 1);
  Builder& builder = step.builder;
  const Channels words = new_channels(builder, Type::i32);
  for (const Term& word : words) builder.assign(word, builder.word(0));
  surface.perform(
      [&](std::vector<Value> operands) { read_into(words, Op::read_texel, std::move(operands), surface.image()); });
  std::vector<Term> values;
  for (unsigned lane = 0; lane < surface.lanes; ++lane) {
    const unsigned bit = lane * surface.type.bits;
    values.push_back(surface.type.bits == 64 ? pack(words.at(bit / 32), words.at(bit / 32 + 1))
                                             : words.at(bit / 32) >> bit % 32);
  }
  step.write_vector(surface.type, values);
}

void sust(Step& step) {
  SurfaceAccess surface(step, 0);
  Channels words;
  words.fill(step.builder.word(0));
  unsigned bit = 0;
  for (const Term& value : step.read_vector(1, surface.type, surface.lanes)) {
    if (surface.type.bits == 64) words.at(bit / 32 + 1) = value.high();
    words.at(bit / 32) = words.at(bit / 32) | value.to(Type::i32) << bit % 32;
    bit += surface.type.bits;
  }
  surface.perform([&](std::vector<Value> operands) {
    operands.insert(operands.end(), words.begin(), words.end());
    step.builder.add({.op = Op::write_texel, .operands = std::move(operands), .image = surface.image()});
  });
}

constexpr auto rules = std::to_array<Rule>({{"tex", tex}, {"suld", suld}, {"sust", sust}});

}  // namespace

std::span<const Rule> texture_rules() { return rules; }

}  // namespace gantry::ptx::lower

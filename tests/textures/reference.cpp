#include "tests/textures/reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include <gantry/types.hpp>

#include "tests/support/kernels.hpp"

namespace test {
namespace {

using gantry::AddressMode;
using gantry::ChannelType;
using gantry::TextureShape;

struct Tap {
  long index;
  double weight;
};
using Taps = std::vector<Tap>;

/// -1 for the border.
long addressed(long index, long size, AddressMode mode) {
  const long folded = (index % (2 * size) + 2 * size) % (2 * size);
  if (mode == AddressMode::wrap) return folded % size;
  if (mode == AddressMode::mirror) return std::min(folded, 2 * size - 1 - folded);
  if (mode == AddressMode::clamp) return std::clamp(index, 0L, size - 1);
  return index >= 0 && index < size ? index : -1;
}

/// `taps_at` takes a coordinate in texels.
Texel filtered(const Picture& picture, const gantry::TextureOptions& sampling, const Place& at,
               const std::function<Taps(double)>& taps_at) {
  const std::array<double, 3> place{at.x, at.y, at.z};
  const std::array sizes{picture.extent.width, picture.extent.height, picture.extent.depth};
  const std::array modes{sampling.address.x, sampling.address.y, sampling.address.z};
  std::array<Taps, 3> taps;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto size = static_cast<long>(sizes[axis]);
    if (axis >= axes_of(picture.shape)) {
      taps[axis] = {{std::clamp(static_cast<long>(place[axis]), 0L, size - 1), 1}};
      continue;
    }
    taps[axis] = taps_at(place[axis] * (sampling.normalized_coordinates ? static_cast<double>(size) : 1));
    for (Tap& tap : taps[axis]) tap.index = addressed(tap.index, size, modes[axis]);
    std::erase_if(taps[axis], [](const Tap& tap) { return tap.index < 0; });
  }
  Texel sum{};
  for (const Tap& z : taps[2]) {
    for (const Tap& y : taps[1]) {
      for (const Tap& x : taps[0]) {
        const Texel one = picture.texel({x.index, y.index, z.index});
        for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += x.weight * y.weight * z.weight * one[i];
      }
    }
  }
  return sum;
}

template <class T>
double read(const std::byte* from) {
  T value{};
  std::memcpy(static_cast<void*>(&value), from, sizeof value);
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return static_cast<float>(value);
  }
}

double channel(ChannelType type, const std::byte* from) {
  static const std::array readers{read<std::uint8_t>,  read<std::int8_t>,  read<std::uint16_t>, read<std::int16_t>,
                                  read<std::uint32_t>, read<std::int32_t>, read<std::uint8_t>,  read<std::int8_t>,
                                  read<std::uint16_t>, read<std::int16_t>, read<__half>,        read<float>};
  constexpr std::array scales{1, 1, 1, 1, 1, 1, 255, 127, 65535, 32767, 1, 1};
  const auto index = static_cast<std::size_t>(type);
  const double value = readers[index](from) / scales[index];
  return scales[index] != 1 ? std::max(value, -1.0) : value;
}

}  // namespace

std::vector<gantry::TextureFormat> all_formats() {
  std::vector<gantry::TextureFormat> formats;
  for (int type = 0; type <= static_cast<int>(ChannelType::float32); ++type) {
    for (const std::uint32_t channels : {1U, 2U, 4U}) formats.push_back({static_cast<ChannelType>(type), channels});
  }
  return formats;
}

unsigned axes_of(TextureShape shape) { return std::array{1U, 2U, 3U, 1U, 2U}.at(static_cast<std::size_t>(shape)); }

Picture::Picture(const gantry::TextureFormat& its_format, const gantry::Extent& its_extent, TextureShape its_shape,
                 std::uint64_t seed)
    : format(its_format), extent(its_extent), shape(its_shape) {
  bytes = noise<std::byte>(extent.width * extent.height * extent.depth * format.texel_bytes(), seed);
  if (format.type != ChannelType::float16 && format.type != ChannelType::float32) return;
  for (std::size_t at = 0; at < bytes.size(); at += format.channel_bytes()) {
    const auto value = static_cast<float>(std::trunc(read<std::int16_t>(&bytes[at]) / 32.1) / 1024);
    const __half half = __float2half(value);
    std::memcpy(&bytes[at], format.type == ChannelType::float32 ? static_cast<const void*>(&value) : &half,
                format.channel_bytes());
  }
}

std::size_t Picture::offset_of(const gantry::Position& at) const {
  return ((at.z * extent.height + at.y) * extent.width + at.x) * format.texel_bytes();
}

Texel Picture::texel(const gantry::Position& at) const {
  Texel values{};
  for (std::size_t i = 0; i < format.channels; ++i)
    values[i] = channel(format.type, &bytes.at(offset_of(at) + i * format.channel_bytes()));
  return values;
}

Texel Picture::sample(const gantry::TextureOptions& sampling, const Place& at) const {
  return filtered(*this, sampling, at, [&](double x) -> Taps {
    if (sampling.filter == gantry::Filter::nearest) return {{std::lround(std::floor(x)), 1}};
    const double first = std::floor(x - 0.5);
    return {{std::lround(first), first + 1.5 - x}, {std::lround(first) + 1, x - 0.5 - first}};
  });
}

Texel Picture::sample_cubic(const gantry::TextureOptions& sampling, const Place& at) const {
  return filtered(*this, sampling, at, [](double x) {
    Taps taps;
    for (long i = -1; i <= 2; ++i) {
      const long index = std::lround(std::floor(x - 0.5)) + i;
      // Keys' kernel, with a = -1/2.
      const double d = std::abs(x - 0.5 - static_cast<double>(index));
      taps.push_back({index, d <= 1 ? 1.5 * d * d * d - 2.5 * d * d + 1 : -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2});
    }
    return taps;
  });
}

Bytes Picture::box(const gantry::Position& first, const gantry::Extent& part) const {
  Bytes values;
  for (std::size_t row = 0; row < part.height * part.depth; ++row) {
    const std::byte* start = &bytes.at(offset_of({first.x, first.y + row % part.height, first.z + row / part.height}));
    values.insert(values.end(), start, start + part.width * format.texel_bytes());
  }
  return values;
}

void Picture::set_box(const gantry::Position& first, const gantry::Extent& part, const Bytes& values) {
  const std::size_t row_bytes = part.width * format.texel_bytes();
  for (std::size_t row = 0; row < part.height * part.depth; ++row) {
    std::copy_n(&values.at(row * row_bytes), row_bytes,
                &bytes.at(offset_of({first.x, first.y + row % part.height, first.z + row / part.height})));
  }
}

}  // namespace test

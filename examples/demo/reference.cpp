#include "examples/demo/reference.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace examples {
namespace {

template <class Filter>
Image filtered(const Image& image, const Filter& filter) {
  Image result{image.width, image.height, {}};
  result.pixels.reserve(image.pixels.size());
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) result.pixels.push_back(filter(x, y));
  }
  return result;
}

/// The sum of `value(pixel)` around a position, weighted by the product of one weight for each axis.
template <std::size_t size, class Value>
int convolve(const Image& image, int x, int y, const std::array<int, size>& across, const std::array<int, size>& down,
             const Value& value) {
  constexpr int reach = size / 2;
  int sum = 0;
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t column = 0; column < size; ++column) {
      sum += down[row] * across[column] *
             value(image.at(x + static_cast<int>(column) - reach, y + static_cast<int>(row) - reach));
    }
  }
  return sum;
}

int channel(std::uint32_t pixel, unsigned index) { return static_cast<int>(pixel >> (8 * index) & 0xFFU); }

int brightness(std::uint32_t pixel) {
  return (77 * channel(pixel, 0) + 150 * channel(pixel, 1) + 29 * channel(pixel, 2)) / 256;
}

}  // namespace

Image blur_on_cpu(const Image& image) {
  return filtered(image, [&](int x, int y) {
    constexpr std::array weights{1, 4, 6, 4, 1};
    std::uint32_t result = 0;
    for (unsigned index = 0; index < 4; ++index) {
      const int sum =
          convolve(image, x, y, weights, weights, [&](std::uint32_t pixel) { return channel(pixel, index); });
      result |= static_cast<std::uint32_t>((sum + 128) / 256) << (8 * index);
    }
    return result;
  });
}

Image edges_on_cpu(const Image& image) {
  return filtered(image, [&](int x, int y) {
    constexpr std::array smooth{1, 2, 1};
    constexpr std::array slope{-1, 0, 1};
    const int strength = std::abs(convolve(image, x, y, slope, smooth, brightness)) +
                         std::abs(convolve(image, x, y, smooth, slope, brightness));
    return 0xFF000000U | static_cast<std::uint32_t>(std::min(strength, 255)) * 0x010101U;
  });
}

}  // namespace examples

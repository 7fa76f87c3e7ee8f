#include "examples/image/image.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <stdexcept>
#include <system_error>

namespace examples {
namespace {

/// The PNG writer counts bytes in an int, and the demo's result is twice as wide as the input.
constexpr std::size_t most_pixels = 100'000'000;

std::size_t area(int width, int height) { return static_cast<std::size_t>(width) * static_cast<std::size_t>(height); }

}  // namespace

std::uint32_t Image::at(int x, int y) const {
  return pixels[area(width, std::clamp(y, 0, height - 1)) + static_cast<std::size_t>(std::clamp(x, 0, width - 1))];
}

void check_size(const Image& image, const std::string& what) {
  if (area(image.width, image.height) > most_pixels)
    throw std::runtime_error(what + " has more than " + std::to_string(most_pixels) + " pixels; scale it down");
}

void check_distinct(const std::string& input, const std::string& output) {
  if (std::error_code absent; std::filesystem::equivalent(input, output, absent))
    throw std::runtime_error("the result would replace '" + input + "'; name another file with -o");
}

Image read_image(const std::string& path) {
  if (!std::ifstream(path)) throw std::system_error(errno, std::generic_category(), "cannot open '" + path + "'");
  Image image;
  if (stbi_info(path.c_str(), &image.width, &image.height, nullptr) != 0) check_size(image, "'" + path + "'");
  const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(
      stbi_load(path.c_str(), &image.width, &image.height, nullptr, 4), stbi_image_free);
  if (!bytes) throw std::runtime_error("cannot read '" + path + "' as PNG or JPEG: " + stbi_failure_reason());
  image.pixels.resize(area(image.width, image.height));
  std::memcpy(image.pixels.data(), bytes.get(), image.pixels.size() * sizeof(std::uint32_t));
  return image;
}

void write_png(const Image& image, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  const auto append = [](void* to, void* bytes, int count) {
    static_cast<std::ofstream*>(to)->write(static_cast<char*>(bytes), count);
  };
  if (!file || stbi_write_png_to_func(append, &file, image.width, image.height, 4, image.pixels.data(), 0) == 0 ||
      !file.flush()) {
    throw std::system_error(errno, std::generic_category(), "cannot write '" + path + "'");
  }
}

Image sample_image() {
  struct Disc {
    int x, y, radius;
    std::array<int, 3> colour;
  };
  constexpr std::array<Disc, 3> discs{
      {{400, 300, 210, {200, 20, 0}}, {620, 300, 210, {0, 170, 30}}, {510, 490, 210, {10, 0, 190}}}};
  Image image{1024, 768, {}};
  std::minstd_rand noise;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      std::uint32_t pixel = 0xFF000000;
      for (std::size_t channel = 0; channel < 3; ++channel) {
        int value = (x + y) / 40 + static_cast<int>(noise() % 24);
        for (const Disc& disc : discs) {
          if ((x - disc.x) * (x - disc.x) + (y - disc.y) * (y - disc.y) < disc.radius * disc.radius)
            value += disc.colour[channel];
        }
        pixel |= static_cast<std::uint32_t>(std::min(value, 255)) << (8 * channel);
      }
      image.pixels.push_back(pixel);
    }
  }
  return image;
}

Image side_by_side(const Image& left, const Image& right) {
  Image both{left.width + right.width, left.height, {}};
  for (int y = 0; y < both.height; ++y) {
    for (int x = 0; x < both.width; ++x)
      both.pixels.push_back(x < left.width ? left.at(x, y) : right.at(x - left.width, y));
  }
  return both;
}

}  // namespace examples

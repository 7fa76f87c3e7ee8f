#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace examples {

/// Rows from the top. A pixel has red in its lowest byte, then green, blue and alpha.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels;

  /// The nearest pixel, for a position outside.
  std::uint32_t at(int x, int y) const;
};

/// Throws if an image of that width and height, which is called `what`, would be too large to write.
void check_size(const Image& image, const std::string& what);
/// Throws if both name one file.
void check_distinct(const std::string& input, const std::string& output);

Image read_image(const std::string& path);
void write_png(const Image& image, const std::string& path);

/// Overlapping discs on a gradient, with noise for the blur to remove.
Image sample_image();
Image side_by_side(const Image& left, const Image& right);

}  // namespace examples

#pragma once

#include "examples/image/image.hpp"

// The filters on the CPU. They use integers only, so a device must match them exactly.
namespace examples {

/// A 5x5 binomial blur of each channel.
Image blur_on_cpu(const Image& image);
/// The Sobel gradient of the brightness, as opaque grey.
Image edges_on_cpu(const Image& image);

}  // namespace examples

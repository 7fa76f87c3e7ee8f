// Resizes and rotates an image through a texture and a surface.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numbers>
#include <stdexcept>
#include <string>

#include <gantry/gantry.hpp>

#include "examples/image/image.hpp"
#include "rotate.gantry.hpp"

namespace {

using examples::Image;
using Rotate = void(gantry::TextureHandle, float, float, float, float, bool, gantry::SurfaceHandle, int, int);

Image rotated(gantry::Device device, const Image& image, double degrees, double scale, const std::string& filter) {
  const double cosine = std::cos(degrees * std::numbers::pi / 180);
  const double sine = std::sin(degrees * std::numbers::pi / 180);
  const auto span = [&](double along_x, double along_y) {
    return static_cast<int>(std::clamp(std::round(scale * (std::abs(along_x) + std::abs(along_y))), 1.0, 1e9));
  };
  Image result{span(cosine * image.width, sine * image.height), span(sine * image.width, cosine * image.height), {}};
  examples::check_size(result, "the result");

  constexpr gantry::TextureFormat rgba{gantry::ChannelType::unorm8, 4};
  // The texture keeps its array. What lies outside the image is transparent.
  const gantry::Texture source = device.create_texture(
      device.upload_array(image.pixels, {rgba, {image.width, image.height}}),
      {gantry::AddressMode::border, filter == "linear" ? gantry::Filter::linear : gantry::Filter::nearest});
  const gantry::TextureArray target =
      device.allocate_array({.format = rgba, .extent = {result.width, result.height}, .writable = true});

  const gantry::Stream stream = device.create_stream();
  stream.launch(device.load_module(kernels::rotate()).kernel<Rotate>("rotate"),
                gantry::cover(result.width, result.height), source, static_cast<float>(image.width) / 2,
                static_cast<float>(image.height) / 2, static_cast<float>(cosine / scale),
                static_cast<float>(sine / scale), filter == "cubic", device.create_surface(target), result.width,
                result.height);
  result.pixels = stream.download<std::uint32_t>(target);
  return result;
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Resizes and rotates an image", "gantry-rotate");
  std::string input;
  std::string output = "rotated.png";
  std::string filter = "linear";
  double degrees = 30;
  double scale = 0.75;
  app.option_defaults()->always_capture_default();
  app.add_option("image", input, "A PNG or JPEG; by default a made-up picture");
  app.add_option("-o,--output", output, "The PNG to write");
  app.add_option("--angle", degrees, "In degrees, anticlockwise")->check(CLI::Range(-360.0, 360.0));
  app.add_option("--scale", scale)->check(CLI::Range(0.001, 1000.0));
  app.add_option("--filter", filter)->check(CLI::IsMember({"nearest", "linear", "cubic"}));
  CLI11_PARSE(app, argc, argv);

  if (std::isnan(degrees) || std::isnan(scale)) throw std::invalid_argument("the angle and the scale must be numbers");
  examples::check_distinct(input, output);
  const gantry::Device device = gantry::open();
  const Image result =
      rotated(device, input.empty() ? examples::sample_image() : examples::read_image(input), degrees, scale, filter);
  examples::write_png(result, output);
  std::printf("wrote %s, %d x %d, on %s\n", output.c_str(), result.width, result.height, device.id().c_str());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gantry-rotate: %s\n", error.what());
  return 1;
}

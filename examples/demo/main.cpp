// Blurs an image and finds its edges on the chosen backend, checks both against the CPU, and writes them side by side.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <span>
#include <string>

#include <gantry/gantry.hpp>

#include "examples/demo/reference.hpp"
#include "examples/image/image.hpp"
#include "filters.gantry.hpp"

namespace {

using Filter = void(const std::uint32_t*, std::uint32_t*, int, int);

struct Filters {
  gantry::Kernel<Filter> blur;
  gantry::Kernel<Filter> edges;
};

Filters load_filters(gantry::Device device) {
  const gantry::Module module = device.load_module(kernels::filters());
  return {module.kernel<Filter>("blur"), module.kernel<Filter>("edges")};
}

template <class Work>
void timed(const char* label, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  std::printf("%-20s%9.3f ms\n", label,
              std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
}

bool run(const examples::Image& image, const std::string& output) {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  std::printf("device              %s, %s\n", device.id().c_str(), device.properties().name.c_str());
  std::printf("image               %d x %d\n", image.width, image.height);

  Filters filters;
  timed("load kernels", [&] { filters = load_filters(device); });

  auto original = stream.allocate<std::uint32_t>(image.pixels.size());
  auto blurred = stream.allocate<std::uint32_t>(image.pixels.size());
  auto edges = stream.allocate<std::uint32_t>(image.pixels.size());
  const auto upload = [&] {
    stream.copy(image.pixels, original);
    stream.synchronize();
  };
  const auto filter = [&] {
    const gantry::LaunchConfig every_pixel = gantry::cover(image.width, image.height);
    stream.launch(filters.blur, every_pixel, original, blurred, image.width, image.height);
    stream.launch(filters.edges, every_pixel, blurred, edges, image.width, image.height);
    stream.synchronize();
  };
  timed("first run", [&] {
    upload();
    filter();
  });
  timed("upload", upload);
  timed("blur and edges", filter);

  examples::Image got_blur = image;
  examples::Image got_edges = image;
  timed("download", [&] {
    stream.copy(blurred, got_blur.pixels);
    stream.copy(edges, got_edges.pixels);
  });

  examples::Image want_blur;
  examples::Image want_edges;
  timed("the same on the CPU", [&] {
    want_blur = examples::blur_on_cpu(image);
    want_edges = examples::edges_on_cpu(want_blur);
  });
  const bool same = got_blur.pixels == want_blur.pixels && got_edges.pixels == want_edges.pixels;
  std::printf("check               %s\n", same ? "every pixel equals the CPU's" : "DIFFERS from the CPU");

  examples::write_png(examples::side_by_side(got_blur, got_edges), output);
  std::printf("wrote               %s\n", output.c_str());
  return same;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  std::string input;
  std::string output = "edges.png";
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string argument = arguments[i];
    if (argument == "-o" && i + 1 < arguments.size()) {
      output = arguments[++i];
    } else if (input.empty() && !argument.starts_with('-')) {
      input = argument;
    } else {
      std::puts("usage: gantry-demo [PNG_OR_JPEG] [-o OUTPUT.png]");
      return argument == "-h" || argument == "--help" ? 0 : 2;
    }
  }
  examples::check_distinct(input, output);
  return run(input.empty() ? examples::sample_image() : examples::read_image(input), output) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gantry-demo: %s\n", error.what());
  return 1;
}

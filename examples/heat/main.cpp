// Lets hot bars on a plate even out. The steps are captured once, and replayed as a graph.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

#include <gantry/gantry.hpp>

#include "examples/image/image.hpp"
#include "heat.gantry.hpp"

namespace {

using Plate = std::vector<float>;

constexpr int steps_in_graph = 100;
/// Stable up to 0.25.
constexpr float rate = 0.2F;

Plate first_plate(int side) {
  Plate plate;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const int bar = 7 * x / side;
      plate.push_back(bar % 2 == 1 && 8 * y > bar * side && 8 * y < 7 * side ? 1 : 0);
    }
  }
  return plate;
}

/// From black over red and yellow to white.
examples::Image picture_of(const Plate& plate, int side) {
  examples::Image image{side, side, {}};
  for (const float heat : plate) {
    const auto channel = [&](float from) {
      return static_cast<std::uint32_t>(255 * std::clamp(3 * heat - from, 0.0F, 1.0F));
    };
    image.pixels.push_back(0xFF000000 | channel(2) << 16U | channel(1) << 8U | channel(0));
  }
  return image;
}

bool run(int side, int replays, const std::string& output) {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  const auto diffuse = device.load_module(kernels::heat()).kernel<void(const float*, float*, int, float)>("diffuse");
  const Plate start = first_plate(side);
  gantry::Buffer<float> plate = stream.upload(start);
  gantry::Buffer<float> other = stream.allocate<float>(start.size());

  const auto advance = [&](gantry::StreamRef on) {
    for (int step = 0; step < steps_in_graph; step += 2) {
      on.launch(diffuse, gantry::cover(side, side), plate, other, side, rate);
      on.launch(diffuse, gantry::cover(side, side), other, plate, side, rate);
    }
  };
  const gantry::GraphExec graph = device.capture(advance).instantiate();
  stream.upload(graph);

  const auto solve = [&](const char* how, const auto& enqueue) {
    stream.copy(start, plate);
    stream.synchronize();
    const auto begun = std::chrono::steady_clock::now();
    for (int i = 0; i < replays; ++i) enqueue();
    stream.synchronize();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - begun;
    std::printf("%-18s%9.2f us a step\n", how, time.count() / replays / steps_in_graph);
    return stream.download(plate);
  };
  const Plate launched = solve("launch by launch", [&] { advance(stream); });
  const Plate replayed = solve("as a graph", [&] { stream.launch(graph); });

  const double kept = std::reduce(replayed.begin(), replayed.end(), 0.0) / std::reduce(start.begin(), start.end(), 0.0);
  const bool is_right = replayed == launched && replayed != start && std::abs(kept - 1) < 1e-3;
  examples::write_png(picture_of(replayed, side), output);
  std::printf("wrote %s on %s; %s\n", output.c_str(), device.id().c_str(),
              is_right ? "both ways agree, and the heat is kept" : "THE RESULT IS WRONG");
  return is_right;
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Solves the heat equation with a graph", "gantry-heat");
  int side = 256;
  int replays = 10;
  std::string output = "heat.png";
  app.option_defaults()->always_capture_default();
  app.add_option("--side", side, "Cells along each edge")->check(CLI::Range(8, 8192));
  app.add_option("--replays", replays, "Of 100 steps each")->check(CLI::Range(1, 10000));
  app.add_option("-o,--output", output, "The PNG to write");
  CLI11_PARSE(app, argc, argv);
  return run(side, replays, output) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gantry-heat: %s\n", error.what());
  return 1;
}

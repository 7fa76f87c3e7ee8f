#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>

#include "bench/files.hpp"
#include "bench/groups.hpp"
#include "bench/kernels/race.hpp"

namespace bench {

Results measure_resampling(gantry::Device device) {
  if (!device.supports(gantry::Feature::textures)) return {};
  const Race race(beside_cuda(device), module_file("resample"));
  const long side = race.size(4096, 64);
  const long out_side = 2 * side;
  const float cosine = 0.48F / static_cast<float>(side);
  const float sine = 0.14F / static_cast<float>(side);
  std::vector<std::uint8_t> image(static_cast<std::size_t>(4 * side * side));
  std::ranges::generate(image,
                        [engine = std::minstd_rand()]() mutable { return static_cast<std::uint8_t>(engine() >> 8U); });

  const auto at = [&](std::size_t index) {
    const auto [y, x] = std::div(static_cast<long>(index / 4), out_side);
    const double u =
        (double{cosine} * static_cast<double>(x) - double{sine} * static_cast<double>(y)) * static_cast<double>(side) -
        0.5;
    const double v =
        (double{sine} * static_cast<double>(x) + double{cosine} * static_cast<double>(y)) * static_cast<double>(side) -
        0.5;
    const auto texel = [&](long right, long down) -> double {
      const long column = (std::lround(std::floor(u)) + right) & (side - 1);
      const long row = (std::lround(std::floor(v)) + down) & (side - 1);
      return image[4 * static_cast<std::size_t>(row * side + column) + index % 4];
    };
    const auto along_row = [&](long down) { return std::lerp(texel(0, down), texel(1, down), u - std::floor(u)); };
    return std::lerp(along_row(0), along_row(1), v - std::floor(v));
  };
  // Each weight has 8 bits, and the result is rounded.
  const Expected expected{static_cast<std::size_t>(4 * out_side * out_side), at, 4.0 / 255, 255, 61};
  const std::vector<Seconds> times =
      race.run<unsigned char>(expected, [&](Entrant& on, gantry::View<unsigned char> out) {
        const gantry::Device own = on.stream.device();
        const auto texture = std::make_shared<gantry::Texture>(
            own.create_texture(own.upload_array(image, {{gantry::ChannelType::unorm8, 4}, {side, side}}),
                               {gantry::AddressMode::wrap, gantry::Filter::linear, true}));
        on.keep(texture);
        on.launch("resample", {.grid = {out_side / 16, out_side / 16}, .block = {16, 16}}, out,
                  static_cast<int>(out_side), texture->handle(), cosine, sine);
      });
  return {result_of("bilinear resampling", times, 1 / 0.85)};
}

}  // namespace bench

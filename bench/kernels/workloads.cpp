#include "bench/kernels/workloads.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <random>

#include "bench/kernels/shapes.hpp"

namespace bench {
namespace {

using gantry::View;
using shapes::block;
using std::size_t;
using Times = std::vector<Seconds>;

/// Enough to fill any GPU, for kernels that stride over their input.
constexpr unsigned striding_blocks = 2048;

/// Uniform in [low, high).
template <class T>
std::vector<T> noise(size_t count, double low, double high) {
  static std::mt19937_64 engine;
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(low + (high - low) * static_cast<double>(engine() >> 11U) * 0x1p-53);
  return values;
}

std::vector<unsigned> random_words(size_t count) { return noise<unsigned>(count, 0, 0x1p32); }

Times triad(const Race& race) {
  const auto count = race.size<size_t>(1U << 26U, 4096);
  const auto b = noise<float>(count, 0, 1);
  const auto c = noise<float>(count, 0, 1);
  return race.run<float>({count, [&](size_t i) { return b[i] + 3.0 * c[i]; }, 2e-7}, [&](Entrant& on, View<float> a) {
    on.launch("triad", {.grid = count / 4 / block, .block = block}, a, on.upload(b), on.upload(c), 3.0F);
  });
}

Times reduction(const Race& race) {
  const unsigned count = race.size(1U << 27U, 20'000U);
  const auto values = noise<float>(count, 0, 1);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return race.run<float>({1, [&](size_t) { return sum; }, 1e-5}, [&](Entrant& on, View<float> total) {
    on.clear(total);
    on.launch("reduction", {.grid = race.size(striding_blocks, 3U), .block = block}, total, on.upload(values), count);
  });
}

/// Sums the tiles, scans those sums in the same way, and then scans each tile from its start.
void add_scan(Entrant& on, View<unsigned> out, View<const unsigned> values) {
  const size_t tiles = values.size() / shapes::scan_tile;
  const gantry::LaunchConfig config{.grid = tiles, .block = block};
  const size_t padded = (tiles + shapes::scan_tile - 1) / shapes::scan_tile * shapes::scan_tile;
  const View<unsigned> before = on.allocate<unsigned>(padded);
  if (tiles > 1) {
    const View<unsigned> sums = on.allocate<unsigned>(padded);
    on.launch("sum_tiles", config, sums, values);
    add_scan(on, before, sums);
  }
  on.launch("scan_tiles", config, out, values, View<const unsigned>(before));
}

Times scan(const Race& race) {
  const auto values = random_words(race.size(1U << 26U, 4096U));
  std::vector<unsigned> sums(values.size());
  std::inclusive_scan(values.begin(), values.end(), sums.begin());
  return race.run<unsigned>({sums.size(), [&](size_t i) { return sums[i]; }},
                            [&](Entrant& on, View<unsigned> out) { add_scan(on, out, on.upload(values)); });
}

Times histogram(const Race& race) {
  const unsigned count = race.size(1U << 26U, 20'000U);
  const auto words = random_words(count);
  std::array<unsigned, shapes::bins> counts{};
  for (const std::byte byte : std::as_bytes(std::span(words))) ++counts[static_cast<size_t>(byte)];
  return race.run<unsigned>({counts.size(), [&](size_t i) { return counts[i]; }}, [&](Entrant& on, View<unsigned> out) {
    on.clear(out);
    on.launch("histogram", {.grid = race.size(striding_blocks, 3U), .block = block}, out, on.upload(words), count);
  });
}

Times transpose(const Race& race) {
  constexpr int tile = shapes::transpose_tile;
  const auto side = race.size<size_t>(8192, 96);
  const auto in = noise<float>(side * side, 0, 1);
  const Expected expected{
      .count = in.size(), .at = [&](size_t i) { return in[i % side * side + i / side]; }, .step = 7};
  return race.run<float>(expected, [&](Entrant& on, View<float> out) {
    on.launch("transpose", {.grid = {side / tile, side / tile}, .block = {tile, block / tile}}, out, on.upload(in),
              static_cast<int>(side));
  });
}

Times stencil(const Race& race) {
  using namespace shapes;
  const auto side = race.size<size_t>(384, 64);
  const auto in = noise<float>(side * side * side, 0, 1);
  const auto at = [&](size_t i) {
    double around = 0;
    for (const size_t stride : {size_t{1}, side, side * side}) {
      if (i / stride % side != 0) around += in[i - stride];
      if (i / stride % side != side - 1) around += in[i + stride];
    }
    return in[i] / 4.0 + around / 8;
  };
  return race.run<float>(
      {.count = in.size(), .at = at, .tolerance = 1e-6, .step = 7}, [&](Entrant& on, View<float> out) {
        on.launch("stencil",
                  {.grid = {side / stencil_x, side / stencil_y, side / stencil_z}, .block = {stencil_x, stencil_y}},
                  out, on.upload(in), static_cast<int>(side));
      });
}

/// Rows of 16 to 111 entries, near the diagonal.
Times spmv(const Race& race) {
  constexpr int band = 4096;
  const int rows = race.size(500'001, 101);
  std::vector<int> starts = noise<int>(static_cast<size_t>(rows) + 1, 16, 112);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  const auto entries = [&](size_t row) { return std::pair<size_t, size_t>(starts[row], starts[row + 1]); };
  auto columns = noise<int>(static_cast<size_t>(starts.back()), 0, band);
  for (int row = 0; row < rows; ++row) {
    for (auto [i, end] = entries(static_cast<size_t>(row)); i < end; ++i) columns[i] += row;
  }
  const auto values = noise<float>(columns.size(), 0, 1);
  const auto x = noise<float>(static_cast<size_t>(rows) + band, 0, 1);
  const auto at = [&](size_t row) {
    double sum = 0;
    for (auto [i, end] = entries(row); i < end; ++i) sum += double{values[i]} * x[static_cast<size_t>(columns[i])];
    return sum;
  };
  return race.run<float>({starts.size() - 1, at, 1e-6}, [&](Entrant& on, View<float> y) {
    on.launch("spmv", {.grid = rows * shapes::warp / block + 1, .block = block}, y, on.upload(starts),
              on.upload(columns), on.upload(values), on.upload(x), rows);
  });
}

Times softmax(const Race& race) {
  constexpr size_t length = shapes::softmax_row;
  const auto rows = race.size<size_t>(8192, 3);
  const auto in = noise<float>(rows * length, -4, 4);
  std::vector<double> sums(rows);
  for (size_t i = 0; i < in.size(); ++i) sums[i / length] += std::exp(in[i]);
  const auto at = [&](size_t i) { return std::exp(in[i]) / sums[i / length]; };
  return race.run<float>(
      {.count = in.size(), .at = at, .tolerance = 3e-6, .step = 7},
      [&](Entrant& on, View<float> out) { on.launch("softmax", {.grid = rows, .block = block}, out, on.upload(in)); });
}

Times multiply(const Race& race, const std::string& kernel, size_t side, size_t tile, gantry::Dim3 threads) {
  const auto a = noise<float>(side * side, 0, 1);
  const auto b = noise<float>(side * side, 0, 1);
  const auto at = [&](size_t i) {
    double sum = 0;
    for (size_t k = 0; k < side; ++k) sum += double{a[i / side * side + k]} * b[k * side + i % side];
    return sum;
  };
  return race.run<float>({.count = a.size(), .at = at, .tolerance = 1e-5, .step = 4093},
                         [&](Entrant& on, View<float> c) {
                           on.launch(kernel, {.grid = {side / tile, side / tile}, .block = threads}, c, on.upload(a),
                                     on.upload(b), static_cast<int>(side));
                         });
}

Times sgemm(const Race& race) {
  return multiply(race, "sgemm", race.size<size_t>(4096, 256), shapes::sgemm_tile, block);
}

Times plain_sgemm(const Race& race) { return multiply(race, "plain_sgemm", race.size<size_t>(2048, 48), 16, {16, 16}); }

Times nbody(const Race& race) {
  const auto count = race.size<size_t>(1U << 17U, 512);
  const auto bodies = noise<float>(4 * count, 0, 1);
  const auto at = [&](size_t i) {
    double sum = 0;
    for (size_t other = 0; other < bodies.size() && i % 4 != 3; other += 4) {
      const auto way = [&](size_t axis) { return double{bodies[other + axis]} - bodies[i / 4 * 4 + axis]; };
      const double square = shapes::softening + way(0) * way(0) + way(1) * way(1) + way(2) * way(2);
      sum += way(i % 4) * bodies[other + 3] / (square * std::sqrt(square));
    }
    return sum;
  };
  return race.run<float>(
      {bodies.size(), at, 3e-5, static_cast<double>(count), 2039}, [&](Entrant& on, View<float> out) {
        on.launch("nbody", {.grid = count / block, .block = block}, out, on.upload(bodies), static_cast<int>(count));
      });
}

Times sort(const Race& race) {
  constexpr unsigned tile = shapes::sort_tile;
  const unsigned count = race.size(1U << 22U, 4 * tile);
  const auto keys = random_words(count);
  std::vector<unsigned> sorted = keys;
  std::ranges::sort(sorted);
  return race.run<unsigned>({count, [&](size_t i) { return sorted[i]; }}, [&](Entrant& on, View<unsigned> out) {
    const gantry::LaunchConfig tiles{.grid = count / tile, .block = block};
    on.launch("sort_tiles", tiles, out, on.upload(keys), 2U, tile);
    for (unsigned run = 2 * tile; run <= count; run *= 2) {
      for (unsigned distance = run / 2; distance >= tile; distance /= 2)
        on.launch("sort_step", {.grid = count / 2 / block, .block = block}, out, run, distance);
      on.launch("sort_tiles", tiles, out, View<const unsigned>(out), run, run);
    }
  });
}

Times black_scholes(const Race& race) {
  const auto count = race.size<size_t>(1U << 24U, 1024);
  const auto spots = noise<double>(count, 5, 30);
  const auto strikes = noise<double>(count, 1, 100);
  const auto years = noise<double>(count, 0.25, 10);
  const auto at = [&](size_t result) {
    const size_t i = result / 2;
    const double sign = result % 2 == 0 ? 1 : -1;
    const auto chance = [&](double bound) { return std::erfc(-sign * bound / std::numbers::sqrt2) / 2; };
    const double spread = shapes::volatility * std::sqrt(years[i]);
    const double discounted = strikes[i] * std::exp(-shapes::interest * years[i]);
    const double middle = std::log(spots[i] / discounted) / spread;
    return sign * (spots[i] * chance(middle + spread / 2) - discounted * chance(middle - spread / 2));
  };
  return race.run<double>({2 * count, at, 1e-14, 100, 31}, [&](Entrant& on, View<double> prices) {
    on.launch("black_scholes", {.grid = count / block, .block = block}, prices, on.upload(spots), on.upload(strikes),
              on.upload(years));
  });
}

Times blur(const Race& race) {
  constexpr size_t radius = shapes::blur_radius;
  constexpr size_t window = 2 * radius + 1;
  const auto side = race.size<size_t>(8192, 128);
  const auto in = noise<unsigned char>(side * side, 0, 256);
  const auto at = [&](size_t i) {
    const auto inside = [&](size_t place) { return std::clamp(place, radius, side - 1 + radius) - radius; };
    size_t sum = 0;
    for (size_t k = 0; k < window * window; ++k)
      sum += in[inside(i / side + k / window) * side + inside(i % side + k % window)];
    return std::floor(static_cast<double>(sum) / (window * window));
  };
  return race.run<unsigned char>({.count = in.size(), .at = at, .step = 61}, [&](Entrant& on, View<unsigned char> out) {
    on.launch("blur", {.grid = {side / shapes::blur_tile, side / shapes::blur_tile}, .block = block}, out,
              on.upload(in), static_cast<int>(side));
  });
}

constexpr std::string_view streaming = "streaming";
constexpr std::string_view computing = "computing";
constexpr auto all = std::to_array<Workload>({
    {"triad", streaming, triad},
    {"reduction", streaming, reduction},
    {"scan", streaming, scan},
    {"histogram", streaming, histogram},
    {"transpose", streaming, transpose},
    {"stencil", streaming, stencil},
    {"spmv", streaming, spmv},
    {"softmax", streaming, softmax},
    {"sgemm", computing, sgemm},
    {"plain-sgemm", computing, plain_sgemm},
    {"nbody", computing, nbody},
    {"sort", computing, sort},
    {"black-scholes", computing, black_scholes},
    {"blur", computing, blur},
});

}  // namespace

std::span<const Workload> workloads() { return all; }

}  // namespace bench

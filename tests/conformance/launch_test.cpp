#include <array>
#include <cmath>
#include <future>
#include <numeric>

#include "tests/support/fixture.hpp"

using namespace test;
using gantry::Dim3;

namespace {

struct Record {
  Dim3 thread, block, block_size, grid_size;

  bool operator==(const Record&) const = default;
};

using Geometry = void(Record*, unsigned, unsigned, unsigned);
using Exchange = void(std::uint32_t*, unsigned);

std::vector<Record> run_geometry(StreamRef stream, const gantry::Kernel<Geometry>& geometry,
                                 const gantry::LaunchConfig& config, Dim3 size) {
  auto records = stream.allocate<Record>(std::size_t{size.x} * size.y * size.z);
  stream.fill(records.as<std::uint8_t>(), 0xFF);
  stream.launch(geometry, config, records, size.x, size.y, size.z);
  return stream.download(records);
}

std::vector<Record> expected_geometry(Dim3 grid, Dim3 block, Dim3 size) {
  std::vector<Record> records;
  for (unsigned z = 0; z < size.z; ++z) {
    for (unsigned y = 0; y < size.y; ++y) {
      for (unsigned x = 0; x < size.x; ++x) {
        records.push_back(
            {{x % block.x, y % block.y, z % block.z}, {x / block.x, y / block.y, z / block.z}, block, grid});
      }
    }
  }
  return records;
}

/// `bytes` is a multiple of 256, from 512 on.
bool exchanges(StreamRef stream, const gantry::Kernel<Exchange>& exchange, std::size_t bytes) {
  auto out = stream.upload(Words(64));
  stream.launch(exchange, {.block = 64, .shared_bytes = bytes}, out, static_cast<unsigned>(bytes / 4));
  Words expected(64);
  for (std::uint32_t i = 0; i < 64; ++i) expected[i] = 1001001 * (63 - i);
  return stream.download(out) == expected;
}

constexpr std::size_t static_shared_bytes = 256;

}  // namespace

DEVICE_TEST("saxpy gives the CPU's result", "[launch]") {
  const auto saxpy = each_version("saxpy").load<Saxpy>();
  const int n = (1 << 20) + 3;
  std::vector<float> values(n);
  std::iota(values.begin(), values.end(), 0.0F);
  const Buffer<float> x = stream.upload(values);
  Buffer<float> y = stream.allocate<float>(n);
  stream.fill(y, 2.0F);
  stream.launch(saxpy, {.grid = (n + 255) / 256, .block = 256}, n, 3.0F, x, y);
  stream.launch(saxpy, gantry::cover(n - 1), n - 1, 1, x.subspan(1), y);
  for (int i = 0; i < n; ++i)
    values[static_cast<std::size_t>(i)] = static_cast<float>(3 * i + 2 + (i < n - 1 ? i + 1 : 0));
  CHECK_SAME(stream.download(y), values);
}

DEVICE_TEST("each thread of a 3D grid sees its own ids", "[launch]") {
  const auto geometry = each_version("geometry").load<Geometry>();
  for (const auto& [grid, block] : std::vector<std::pair<Dim3, Dim3>>{
           {1, 1}, {{3, 4, 5}, {7, 3, 2}}, {{1, 1, 9}, {1, 1, 64}}, {2, 128}, {{1, 65535}, 1}}) {
    const Dim3 size{grid.x * block.x, grid.y * block.y, grid.z * block.z};
    CHECK_SAME(run_geometry(stream, geometry, {.grid = grid, .block = block}, size),
               expected_geometry(grid, block, size));
  }
}

DEVICE_TEST("a grid of 204,800 blocks in x has the right ids and size", "[launch]") {
  const Dim3 grid{204800, 2};
  const Dim3 size{2 * grid.x, grid.y};
  CHECK_SAME(run_geometry(stream, each_version("geometry").load<Geometry>(), {.grid = grid, .block = 2}, size),
             expected_geometry(grid, 2, size));
}

DEVICE_TEST("cover reaches every point, with full blocks and none to spare", "[launch]") {
  const auto geometry = each_version("geometry").load<Geometry>();
  for (const Dim3 size : std::vector<Dim3>{1, 100001, {333, 77}, {3, 5000}, {9, 10, 70}, {1, 1, 300}}) {
    const auto records = run_geometry(stream, geometry, gantry::cover(size.x, size.y, size.z), size);
    const Dim3 block = records.front().block_size;
    REQUIRE(block.x * block.y * block.z % 32 == 0);
    const Dim3 grid{(size.x + block.x - 1) / block.x, (size.y + block.y - 1) / block.y,
                    (size.z + block.z - 1) / block.z};
    CHECK_SAME(records, expected_geometry(grid, block, size));
  }
}

DEVICE_TEST("cover keeps to a block that the caller sets", "[launch]") {
  gantry::LaunchConfig config = gantry::cover(100, 7);
  config.block = {48, 2};
  CHECK_SAME(run_geometry(stream, each_version("geometry").load<Geometry>(), config, {100, 7}),
             expected_geometry({3, 4}, {48, 2}, {100, 7}));
}

DEVICE_TEST("arguments of every kind arrive", "[launch]") {
  struct Pair {
    double wide;
    int narrow;
  };
  const Version mixed = each_version("mixed");
  const auto load = [&] {
    return mixed.load<void(int, double, unsigned, std::int64_t, float, Pair, unsigned, const int*, double*)>();
  };
  if (lacks(Feature::double_precision, load)) return;
  auto out = stream.allocate<double>(9);
  const short promoted = -1;
  stream.launch(load(), {}, promoted, 0.1, 4000000000U, -(1LL << 40U), 0.5, Pair{1e300, -7}, 8, nullptr, out);
  CHECK(stream.download(out) == std::vector<double>{-1, 0.1, 4e9, -0x1p40, 0.5, 1e300, -7, 8, 1});
}

DEVICE_TEST("a kernel follows stored pointers through a loop of 100,000 turns", "[launch]") {
  struct Link {
    const Link* next;
    std::uint32_t value;
  };
  const Version follow = each_version("follow");
  const auto load = [&] { return follow.load<void(const Link*, unsigned, std::uint32_t*)>(); };
  if (lacks(Feature::kernel_loops, load)) return;
  auto one = stream.allocate<Link>(2);
  auto other = stream.allocate<Link>(mebibyte);
  stream.copy(std::array<Link, 2>{{{other.data() + 1000, 3}, {one.data(), 7}}}, one);
  stream.copy(std::array<Link, 1>{{{one.data() + 1, 5}}}, other.subspan(1000, 1));
  auto sum = stream.allocate<std::uint32_t>(1);
  stream.launch(load(), {}, one, 100000, sum);
  std::uint32_t expected = 0;
  for (std::uint32_t i = 0; i < 100000; ++i) expected = expected * 31 + 3 + 2 * (i % 3);
  CHECK(stream.read(sum) == expected);
}

DEVICE_TEST("dynamic and static shared memory run up to the device's limit, and are refused past it", "[launch]") {
  const auto exchange = each_version("exchange").load<Exchange>();
  const std::size_t limit = device.properties().limits.max_shared_bytes;
  for (const std::size_t bytes : {std::size_t{512}, std::size_t{48} * 1024, limit - static_shared_bytes, limit}) {
    CAPTURE(bytes);
    if (bytes + static_shared_bytes <= limit) {
      CHECK(exchanges(stream, exchange, bytes));
    } else {
      refused(
          limit_exceeded, [&] { exchanges(stream, exchange, bytes); }, std::to_string(bytes), std::to_string(limit),
          device.id());
    }
  }
}

DEVICE_TEST("a small launch runs while another thread launches the same kernel with much shared memory", "[launch]") {
  const auto exchange = each_version("exchange").load<Exchange>();
  const auto count_right = [&](std::size_t bytes) {
    const Stream own = device.create_stream();
    int right = 0;
    for (int i = 0; i < 200; ++i) right += exchanges(own, exchange, bytes) ? 1 : 0;
    return right;
  };
  auto large =
      std::async(std::launch::async, count_right, device.properties().limits.max_shared_bytes - static_shared_bytes);
  CHECK(count_right(512) == 200);
  CHECK(large.get() == 200);
}

DEVICE_TEST("a launch past a limit is refused with the limit, and changes nothing", "[launch]") {
  const auto saxpy = kernel<Saxpy>("saxpy");
  const gantry::DeviceLimits& limits = device.properties().limits;
  auto y = stream.upload(std::vector{1.0F});
  const auto launch = [&](gantry::LaunchConfig config) {
    return [&, config] { stream.launch(saxpy, config, 1, 1.0F, y, y); };
  };
  refused(limit_exceeded, launch({.block = limits.max_block_threads + 1}), saxpy.name(),
          std::to_string(limits.max_block_threads));
  refused(limit_exceeded, launch({.grid = {1, 65536}}), "1x65536x1", "65535");
  refused(limit_exceeded, launch({.grid = 1U << 31U}), "2147483647");
  refused(limit_exceeded, launch(gantry::cover(UINT64_MAX)), "2147483647");
  refused(limit_exceeded, launch({.shared_bytes = SIZE_MAX}), "shared memory");
  refused(invalid_argument, launch({.block = 0}), "0x1x1");
  refused(invalid_argument, [] { return Dim3(1, -2); }, "-2");
  refused(invalid_argument, [] { return Dim3(std::size_t{1} << 32U); }, "4294967296");
  refused(invalid_argument, [] { gantry::cover(-1); }, "-1");
  CHECK(stream.read(y) == 1.0F);

  const auto geometry = kernel<Geometry>("geometry");
  refused(
      limit_exceeded, [&] { stream.launch(geometry, {.block = {limits.max_block.x, 2}}, nullptr, 0, 0, 0); }, "in all");
}

DEVICE_TEST("the blocks of a cooperative launch can wait for each other", "[launch]") {
  const auto saxpy = kernel<Saxpy>("saxpy");
  const auto cooperate = [&](Dim3 grid) {
    stream.launch(saxpy, {.grid = grid, .block = 32, .cooperative = true}, 0, 0, nullptr, nullptr);
  };
  if (lacks(Feature::cooperative_launch, [&] { cooperate(1); })) return;
  const std::uint32_t blocks = device.properties().multiprocessors.count;
  auto arrived = stream.upload(Words{0});
  auto seen = stream.allocate<std::uint32_t>(blocks);
  stream.launch(kernel<void(std::uint32_t*, std::uint32_t*)>("rendezvous"), {.grid = blocks, .cooperative = true},
                arrived, seen);
  CHECK(stream.download(seen) == Words(blocks, blocks));
  refused(limit_exceeded, [&] { cooperate(1000 * blocks); }, "cooperative");
}

DEVICE_TEST("a block completes when some threads return before its barrier", "[launch]") {
  // On Vulkan, a barrier under divergence becomes a loop.
  const auto load = [&] { return kernel<Exchange>("leave_early"); };
  if (lacks(Feature::kernel_loops, load)) return;
  auto out = stream.allocate<std::uint32_t>(45);
  stream.launch(load(), {.block = 128}, out, 45);
  Words expected(45);
  for (std::uint32_t i = 0; i < 45; ++i) expected[i] = (44 - i) * (44 - i);
  CHECK(stream.download(out) == expected);
}

DEVICE_TEST("double exp, log, pow and sin are within 2 ulp", "[launch]") {
  const auto load = [&] { return kernel<void(const double*, double*, unsigned)>("double_math"); };
  if (lacks(Feature::double_precision, load)) return;
  std::vector<double> in;
  for (const std::uint32_t random : noise(10000))
    in.push_back(std::ldexp(1 + random / 0x1p32, static_cast<int>(random % 19) - 10));
  auto out = stream.allocate<double>(4 * in.size());
  stream.launch(load(), gantry::cover(in.size()), stream.upload(in), out, 10000);
  const std::vector<double> got = stream.download(out);
  std::size_t outside = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const long double x = in[i / 4];
    const long double exact =
        std::array{std::exp(x), std::log(x), std::pow(x, static_cast<long double>(1.7)), std::sin(x)}[i % 4];
    if (!(std::abs(got[i] - exact) <= std::ldexp(2.0L, std::ilogb(exact) - 52))) ++outside;
  }
  CHECK(outside == 0);
}

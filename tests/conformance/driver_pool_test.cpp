#include <gantry/cuda.hpp>
#include <gantry/hip.hpp>

#include "tests/support/fixture.hpp"

using namespace test;
using gantry::DriverPool;
using gantry::DriverPoolOptions;

DEVICE_TEST("a driver's pool counts what is taken from it, keeps what its threshold says, and is trimmed", "[pool]") {
  if (lacks(Feature::driver_pools, [&] { device.create_driver_pool(); })) return;
  const DriverPool pool = device.create_driver_pool({.release_threshold_bytes = SIZE_MAX});
  const DriverPool other = device.create_driver_pool();
  const Words values = noise(mebibyte);
  const auto use = [&] {
    const auto buffer = stream.upload(values, {.driver_pool = &pool});
    CHECK(pool.statistics().used_bytes == 4 * mebibyte);
    CHECK((other.statistics().reserved_bytes == 0 && device.pool_statistics().reserved_bytes == 0));
    CHECK_SAME(stream.download(buffer), values);
  };
  use();
  const gantry::PoolStatistics idle = pool.statistics();
  CHECK((idle.used_bytes == 0 && idle.peak_used_bytes == 4 * mebibyte && idle.reserved_bytes >= 4 * mebibyte));
  pool.trim(idle.reserved_bytes);
  CHECK(pool.statistics().reserved_bytes == idle.reserved_bytes);
  pool.trim();
  CHECK((pool.statistics().reserved_bytes == 0 && pool.statistics().peak_reserved_bytes == idle.reserved_bytes));
  pool.reset_peaks();
  CHECK((pool.statistics().peak_used_bytes == 0 && pool.statistics().peak_reserved_bytes == 0));

  pool.set_options({});
  use();
  CHECK(pool.statistics().reserved_bytes == 0);
}

DEVICE_TEST("each option of a driver's pool is its own, and the default pool is one for all", "[pool]") {
  if (lacks(Feature::driver_pools, [&] { device.default_driver_pool(); })) return;
  const DriverPool pool = device.default_driver_pool();
  CHECK((pool.device() == device && pool.options() == DriverPoolOptions()));
  for (const DriverPoolOptions& options : {DriverPoolOptions{.release_threshold_bytes = std::size_t{1} << 40U},
                                           {.reuse_after_events = false},
                                           {.reuse_when_done = false},
                                           {.reuse_by_waiting = false},
                                           {}}) {
    pool.set_options(options);
    CHECK(device.default_driver_pool().options() == options);
  }
  const auto buffer = device.allocate<std::byte>(4096, {.driver_pool = &pool});
  CHECK(device.default_driver_pool().statistics().used_bytes == 4096);
}

DEVICE_TEST("memory of a driver's pool outlives the pool, waits for pending work, and serves a graph", "[pool]") {
  if (lacks(Feature::driver_pools, [&] { device.create_driver_pool(); })) return;
  DriverPool pool = device.create_driver_pool();
  auto seen = device.allocate_pinned<int>(2);
  const auto use = [&](StreamRef on, int value) {
    auto buffer = on.allocate<int>(1000, {.driver_pool = &pool});
    on.fill(buffer, value + 5);
    on.copy(buffer.subspan(999), std::span(seen).subspan(static_cast<std::size_t>(value), 1));
  };
  const gantry::GraphExec graph = device.capture([&](StreamRef on) { use(on, 1); }).instantiate();
  const std::size_t in_graph = pool.statistics().used_bytes;
  Gate gate(stream);
  use(stream, 0);
  CHECK(pool.statistics().used_bytes == 2 * in_graph);
  pool = {};
  CHECK(gate.open());
  device.synchronize();
  stream.launch(graph);
  stream.synchronize();
  CHECK((seen[0] == 5 && seen[1] == 6));
}

DEVICE_TEST("a driver's pool gives device memory of its own device only", "[pool]") {
  const DriverPool none;
  refused(invalid_argument, [&] { device.allocate<int>(1, {.driver_pool = &none}); }, "pool is empty");
  refused(invalid_argument, [&] { none.statistics(); }, "pool is empty");
  if (lacks(Feature::driver_pools, [&] { device.create_driver_pool(); })) return;
  const DriverPool pool = device.create_driver_pool();
  refused(invalid_argument, [&] { device.allocate_pinned<int>(1, {.driver_pool = &pool}); }, "only device memory");
  refused(invalid_argument, [&] { device.allocate<int>(1, {.shareable = true, .driver_pool = &pool}); }, "shareable");
  refused(
      invalid_argument, [&] { wrapped_device().allocate<int>(1, {.driver_pool = &pool}); },
      "belongs to " + device.id());
}

DEVICE_TEST("the driver's own attributes of a device and of a pointer can be read", "[device]") {
  // The drivers' numbers. Those for pointers are the same in both.
  constexpr int cudas_most_threads = 1;
  constexpr int hips_most_threads = 56;
  constexpr int range_start = 11;
  constexpr int range_size = 12;
  if (lacks(Feature::native_attributes, [&] { gantry::cuda::device_attribute(device, cudas_most_threads); })) return;
  const bool is_cuda = device.backend() == "cuda";
  const auto of_device = [&](bool cuda, int which) {
    return cuda ? gantry::cuda::device_attribute(device, which) : gantry::hip::device_attribute(device, which);
  };
  const auto of_pointer = [&](bool cuda, const void* pointer, int which) {
    return cuda ? gantry::cuda::pointer_attribute<std::uintptr_t>(device, pointer, which)
                : gantry::hip::pointer_attribute<std::uintptr_t>(device, pointer, which);
  };
  CHECK(std::cmp_equal(of_device(is_cuda, is_cuda ? cudas_most_threads : hips_most_threads),
                       device.properties().limits.max_block_threads));
  const auto buffer = device.allocate<std::byte>(4 * mebibyte, {.kind = gantry::MemoryKind::device, .pooled = false});
  CHECK(of_pointer(is_cuda, buffer.data() + 5, range_start) == reinterpret_cast<std::uintptr_t>(buffer.data()));
  CHECK(of_pointer(is_cuda, buffer.data() + 5, range_size) == 4 * mebibyte);

  refused(invalid_argument, [&] { of_device(is_cuda, 30000); }, "attribute 30000");
  refused(invalid_argument, [&] { of_pointer(is_cuda, buffer.data(), 30000); }, "attribute 30000");
  refused(unsupported, [&] { of_device(!is_cuda, 1); }, "<gantry/" + device.backend() + ".hpp>");
  refused(
      unsupported, [&] { of_pointer(!is_cuda, buffer.data(), range_size); }, "<gantry/" + device.backend() + ".hpp>");
}

#include <future>
#include <stdexcept>
#include <thread>

#include <gantry/context.hpp>

#include "tests/support/fixture.hpp"

using namespace test;

#define CLEANUP_TEST(name) DEVICE_TEST(name, "[interop][cleanup]")

CLEANUP_TEST("a clean-up runs once, after every stream has passed it") {
  const Stream other = device.create_stream();
  int runs = 0;
  Gate gate(other);
  device.defer([&, only_movable = std::make_unique<int>(1)] { runs += *only_movable; });
  stream.synchronize();
  device.create_event();
  CHECK(runs == 0);
  CHECK(gate.open());
  other.synchronize();
  CHECK(runs == 1);
  device.reclaim();
  CHECK(runs == 1);
}

CLEANUP_TEST("a blocking clean-up waits for reclaim, outside any capture") {
  int runs = 0;
  device.defer([&] { ++runs; }, {.blocking = true});
  device.synchronize();
  device.allocate<std::byte>(40 * mebibyte);
  device.trim();
  stream.capture([&](StreamRef) {
    refused(capture_failed, [&] { device.reclaim(); });
    std::async(std::launch::async, [&] { device.reclaim(); }).get();
  });
  CHECK(runs == 0);
  device.reclaim();
  CHECK(runs == 1);
}

CLEANUP_TEST("a blocking clean-up runs when memory runs out, and what it frees is used") {
  device.set_pool_options({.limit_bytes = 64 * mebibyte});
  stream.add_callback([] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); });
  bool has_run = false;
  device.defer([&, held = device.allocate<std::byte>(48 * mebibyte)] { has_run = true; }, {.blocking = true});
  CHECK_NOTHROW(device.allocate<std::byte>(48 * mebibyte));
  CHECK(has_run);
  device.set_pool_options({});
}

CLEANUP_TEST("a clean-up that throws is logged, and the others still run") {
  const gantry::CleanupOptions options{.blocking = GENERATE(true, false)};
  bool has_run = false;
  device.defer([] { throw std::runtime_error("no luck"); }, options);
  device.defer([&] { device.synchronize(); }, options);
  stream.add_callback([&] { device.defer([&] { has_run = true; }, options); });
  stream.synchronize();
  device.reclaim();
  CHECK(has_run);
  const std::vector<std::string> logged = take_log();
  REQUIRE(logged.size() == 2);
  CHECK(logged[0] == "a deferred clean-up threw: no luck");
  CHECK(logged[1].find("but not use them") != std::string::npos);
}

CLEANUP_TEST("a clean-up whose context is gone is dropped, and does not run") {
  if (lacks(Feature::separate_contexts, [&] { gantry::create_context(device.id()); })) return;
  const gantry::CleanupOptions options{.blocking = GENERATE(true, false)};
  const auto runs = std::make_shared<int>();
  gantry::Context context = gantry::create_context(device.id());
  context.device().defer([runs] { ++*runs; }, options);
  context.destroy();
  CHECK(runs.use_count() == 1);
  context.device().defer([runs] { ++*runs; }, options);
  CHECK((runs.use_count() == 1 && *runs == 0));
}

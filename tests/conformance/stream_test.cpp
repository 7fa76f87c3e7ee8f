#include <algorithm>
#include <array>
#include <future>
#include <numeric>
#include <optional>
#include <thread>
#include <utility>

#include "tests/support/fixture.hpp"

using namespace test;
using namespace std::chrono_literals;

namespace {

/// Polls, and calls nothing that could push the work along.
template <class Condition>
bool comes_true(const Condition& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  while (!condition() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
  return condition();
}

/// Watches a word that the device will write. That is a race by design: any wait would push the work along.
__attribute__((no_sanitize("thread"))) std::uint32_t peek(const volatile std::uint32_t* word) { return *word; }

}  // namespace

DEVICE_TEST("launches, copies and fills on a stream run in order", "[stream]") {
  const auto blend = kernel<Blend>("blend");
  Words one = noise(50000, 1);
  Words other = noise(50000, 2);
  auto first = stream.upload(one);
  auto second = stream.upload(other);
  for (std::uint32_t i = 0; i < 300; ++i) {
    launch_blend(stream, blend, first, second, i);
    blend_on_cpu(one, other, i);
    if (i % 3 == 0) {
      stream.copy(first.subspan(49000), second.subspan(i, 1000));
      std::copy_n(&one[49000], 1000, &other[i]);
    }
    if (i % 5 == 0) {
      stream.fill(second.subspan(500, 100), i);
      std::fill_n(&other[500], 100, i);
    }
    std::swap(first, second);
    std::swap(one, other);
  }
  CHECK_SAME(stream.download(first), one);
  CHECK_SAME(stream.download(second), other);
}

DEVICE_TEST("a stream makes progress without further calls", "[stream]") {
  const auto blend = kernel<Blend>("blend");
  auto busy = stream.allocate<std::uint32_t>(4 * mebibyte);
  const auto one = device.upload(Words{1});
  auto flag = device.allocate_pinned<std::uint32_t>(1);
  for (const int launches : {0, 1, 5}) {
    const volatile std::uint32_t* const watched = flag.data();
    flag[0] = 0;
    for (int i = 0; i < launches; ++i)
      launch_blend(stream, blend, busy.subspan(0, 2 * mebibyte), busy.subspan(2 * mebibyte), 0);
    stream.copy(one, flag);
    CHECK(comes_true([&] { return peek(watched) == 1; }));
    stream.synchronize();
  }
}

DEVICE_TEST("a held stream reports that it is busy, and holds up no other", "[stream]") {
  const Stream other = device.create_stream();
  auto held = device.upload(std::vector{0});
  auto free = device.allocate<int>(1);
  CHECK(stream.query());
  Gate gate(stream);
  stream.fill(held, 1);
  CHECK_FALSE(stream.query());
  other.fill(free, 2);
  CHECK(other.read(free) == 2);
  CHECK(other.read(held) == 0);
  CHECK(gate.open());
  CHECK(comes_true([&] { return stream.query(); }));
  CHECK(other.read(held) == 1);
}

DEVICE_TEST("a stream's priority is clamped to the device's range", "[stream]") {
  const auto [lowest, highest] = device.priority_range();
  CHECK((highest <= 0 && 0 <= lowest));
  CHECK(stream.priority() == 0);
  CHECK(device.create_stream({.priority = 1000}).priority() == lowest);
  const Stream urgent = device.create_stream({.priority = -1000});
  CHECK(urgent.priority() == highest);
  CHECK(urgent.download(urgent.upload(noise(10))) == noise(10));
}

DEVICE_TEST("a callback runs on another thread, after earlier work and before later work", "[stream]") {
  auto pinned = device.allocate_pinned<int>(1);
  auto buffer = stream.upload(std::vector{0});
  std::vector<int> seen;
  std::thread::id runner;
  for (int i = 0; i < 50; ++i) {
    stream.copy(buffer, pinned);
    stream.add_callback([&, step = std::make_unique<int>(1)] {
      runner = std::this_thread::get_id();
      seen.push_back(std::exchange(pinned[0], pinned[0] + *step));
    });
    stream.copy(pinned, buffer);
  }
  CHECK(stream.read(buffer) == 50);
  std::vector<int> expected(50);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(seen == expected);
  CHECK(runner != std::this_thread::get_id());
}

DEVICE_TEST("a callback that uses Gantry gets an error, which is logged, and the stream goes on", "[stream]") {
  stream.add_callback([&] { stream.synchronize(); });
  CHECK(stream.download(stream.upload(noise(10))) == noise(10));
  const auto logged = take_log();
  REQUIRE(logged.size() == 1);
  CHECK(logged[0].find("a host callback or a deferred clean-up may destroy Gantry's objects, but not use them") !=
        std::string::npos);
}

DEVICE_TEST("several threads share one stream", "[stream]") {
  const auto saxpy = kernel<Saxpy>("saxpy");
  const auto one = stream.upload(std::vector{1.0F});
  auto sum = stream.upload(std::vector{0.0F});
  const auto add = [&] {
    for (int i = 0; i < 500; ++i) {
      stream.launch(saxpy, {}, 1, 1.0F, one, sum);
      if (i % 100 == 0) stream.synchronize();
    }
  };
  std::array threads{std::async(std::launch::async, add), std::async(std::launch::async, add),
                     std::async(std::launch::async, add)};
  for (auto& thread : threads) thread.get();
  CHECK(stream.read(sum) == 1500.0F);
}

DEVICE_TEST("an event that was never recorded is complete", "[event]") {
  const gantry::Event event = device.create_event();
  CHECK(event.query());
  event.synchronize();
  stream.wait(event);
  stream.synchronize();
  CHECK(event.device() == device);
}

DEVICE_TEST("an event stands for the work before it, and for none after", "[event]") {
  const gantry::Event before = device.create_event({.timing = GENERATE(false, true)});
  const gantry::Event after = device.create_event();
  auto pinned = device.allocate_pinned<int>(1);
  stream.copy(stream.upload(std::vector{3}), pinned);
  stream.record(before);
  Gate gate(stream);
  stream.record(after);
  before.synchronize();
  CHECK(pinned[0] == 3);
  CHECK(before.query());
  CHECK_FALSE(after.query());
  CHECK(gate.open());
  CHECK(comes_true([&] { return after.query(); }));
}

DEVICE_TEST("a wait takes the event's latest record, and a later record does not change it", "[event]") {
  const Stream waiter = device.create_stream();
  const Stream idle = device.create_stream();
  const gantry::Event event = device.create_event({.timing = false});
  auto value = device.upload(std::vector{0});
  Gate gate(stream);
  stream.fill(value, 1);
  stream.record(event);
  waiter.wait(event);
  idle.record(event);
  event.synchronize();
  CHECK_FALSE(waiter.query());
  CHECK(gate.open());
  CHECK(waiter.read(value) == 1);
}

DEVICE_TEST("events order a chain through more streams than there are queues", "[event]") {
  const auto blend = kernel<Blend>("blend");
  std::vector<Stream> streams(20);
  for (std::size_t i = 0; i < streams.size(); ++i)
    streams[i] = device.create_stream({.priority = -static_cast<int>(i % 2)});
  const gantry::Event event = device.create_event({.timing = false});
  const Words from = noise(100000);
  Words expected = from;
  const auto source = device.upload(from);
  auto total = device.upload(from);
  auto warm_up = stream.allocate<std::uint32_t>(1);
  launch_blend(stream, blend, warm_up, source, 0);

  std::optional<Gate> gate;
  SECTION("that runs as it is enqueued") {}
  SECTION("that is held until it is whole") { gate.emplace(stream); }
  stream.record(event);
  for (std::uint32_t i = 0; i < 60; ++i) {
    const StreamRef next = streams[std::size_t{i} * 7 % streams.size()];
    next.wait(event);
    if (i % 4 != 0) {
      launch_blend(next, blend, total, source, i);
      blend_on_cpu(expected, from, i);
    }
    next.record(event);
  }
  stream.wait(event);
  if (gate) CHECK(gate->open());
  CHECK_SAME(stream.download(total), expected);
}

DEVICE_TEST("the time between events covers what ran between them", "[event]") {
  const gantry::Event start = device.create_event();
  const gantry::Event end = device.create_event();
  const auto host_start = std::chrono::steady_clock::now();
  stream.record(start);
  stream.add_callback([] { std::this_thread::sleep_for(30ms); });
  stream.record(end);
  if (lacks(Feature::event_timing, [&] { end.elapsed_since(start); })) return;
  const std::chrono::nanoseconds elapsed = end.elapsed_since(start);
  CHECK(elapsed >= 29ms);
  CHECK(elapsed <= std::chrono::steady_clock::now() - host_start + 1ms);
  CHECK(start.elapsed_since(end) == -elapsed);

  for (int i = 0; i < 1000; ++i) stream.record(start);
  CHECK(start.elapsed_since(end) > 0ns);

  const gantry::Event untimed = device.create_event({.timing = false});
  stream.record(untimed);
  refused(invalid_argument, [&] { untimed.elapsed_since(start); }, "timing");
  refused(invalid_argument, [&] { device.create_event().elapsed_since(start); }, "recorded");
}

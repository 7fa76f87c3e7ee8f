#include <future>

#include "tests/scenarios/partner.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/session.hpp"

using namespace test;

DEVICE_TEST("two processes take turns on one buffer, ordered by their events alone", "[sharing]") {
  if (lacks(Feature::memory_sharing, [&] { device.allocate<int>(1, {.shareable = true}); })) return;
  if (lacks(Feature::event_sharing, [&] { device.create_event({.shareable = true}); })) return;
  const auto blend = kernel<Blend>("blend");
  Words expected = noise(shared_words);
  auto words = device.upload(expected, {.shareable = true});
  const auto empty = device.allocate<int>(0, {.shareable = true});
  const auto added = device.upload(noise(shared_words, 2));
  const gantry::Event ready = device.create_event({.shareable = true});
  const gantry::Event done = device.create_event({.shareable = true});
  const Handles handles{words.share(), empty.share(), ready.share(), done.share()};
  const Scratch scratch;
  const std::filesystem::path& folder = scratch.path();
  scratch.write("handles", {reinterpret_cast<const char*>(&handles), sizeof handles});
  auto partner = std::async(std::launch::async, [&] {
    Outcome outcome =
        run("gantry-scenario", {"partner"}, {{"GANTRY_BACKEND", device.id()}, {"GANTRY_TEST_FOLDER", folder}});
    // If it has failed, this process must not wait for it.
    signal(folder / "opened");
    for (unsigned round = 0; round < shared_rounds; ++round) signal(folder / ("done" + std::to_string(round)));
    return outcome;
  });

  await(folder / "opened");
  Gate gate(stream);
  for (unsigned round = 0; round < shared_rounds; ++round) {
    launch_blend(stream, blend, words, added, round);
    stream.record(ready);
    signal(folder / ("ready" + std::to_string(round)));
    await(folder / ("done" + std::to_string(round)));
    stream.wait(done);
    blend_on_cpu(expected, noise(shared_words, 2), round);
    blend_on_cpu(expected, noise(shared_words, 3), 7);
    if (round != 3) continue;
    CHECK_FALSE(done.query());
    CHECK(gate.open());
  }
  done.synchronize();
  CHECK_SAME(device.create_stream().download(words), expected);
  stream.synchronize();
  signal(folder / "over");

  const Outcome outcome = partner.get();
  INFO(outcome.output);
  CHECK(outcome.status == 0);
  for (const char* line : {"as pairs: invalid_argument: the shared memory has 400004 bytes",
                           "as an event: invalid_argument: the handle is of memory", "empty: 0",
                           "shared on: invalid_argument", "at first: right", "held: yes"})
    CHECK(outcome.says(line));
  CHECK_FALSE(outcome.says("validation"));
}

DEVICE_TEST("a shareable event orders streams of its own process, by its latest record only", "[sharing]") {
  if (lacks(Feature::event_sharing, [&] { device.create_event({.shareable = true}); })) return;
  const gantry::Event event = device.create_event({.shareable = true});
  const Stream other = device.create_stream();
  auto value = device.upload(Words{1});
  auto seen = device.allocate_pinned<std::uint32_t>(1);
  CHECK(event.query());
  other.wait(event);
  Gate gate(stream);
  stream.fill(value, 2);
  stream.record(event);
  other.wait(event);
  other.copy(value, seen);
  CHECK_FALSE((event.query() || other.query()));
  CHECK(gate.open());
  other.synchronize();
  CHECK(seen[0] == 2);

  for (int i = 0; i < 5000; ++i) stream.record(event);
  event.synchronize(GENERATE(gantry::WaitMode::automatic, gantry::WaitMode::yield));
  CHECK(event.query());
  refused(invalid_argument, [&] { event.elapsed_since(event); }, "timing");
}

DEVICE_TEST("only what was made shareable is shared, and only a whole handle of another process opens", "[sharing]") {
  if (lacks(Feature::memory_sharing, [&] { device.open_shared<int>({}); })) return;
  refused(invalid_argument, [&] { device.allocate<int>(1).share(); }, ".shareable = true");
  refused(invalid_argument, [&] { device.create_event().share(); }, ".shareable = true");
  refused(invalid_argument, [&] { Buffer<int>().share(); }, "empty");
  refused(invalid_argument, [&] { device.allocate_pinned<int>(1, {.shareable = true}); }, "only device memory");
  refused(invalid_argument, [&] { device.open_shared<int>({}); }, "empty or damaged");
  refused(invalid_argument, [&] { device.open_shared(gantry::EventHandle{}); }, "empty or damaged");

  const auto buffer = stream.allocate<int>(1, {.shareable = true});
  const gantry::MemoryHandle handle = buffer.share();
  refused(invalid_argument, [&] { device.open_shared<int>(handle); }, "from this process");
  refused(invalid_argument, [&] { wrapped_device().open_shared<int>(handle); }, "under " + device.backend());
  for (std::size_t i = 0; i < handle.bytes.size(); i += 5) {
    gantry::MemoryHandle damaged = handle;
    damaged.bytes[i] ^= std::byte{4};
    refused(invalid_argument, [&] { device.open_shared<int>(damaged); }, "damaged");
  }
}

DEVICE_TEST("memory that its process has freed does not open", "[sharing]") {
  if (lacks(Feature::memory_sharing, [&] { device.allocate<int>(1, {.shareable = true}); })) return;
  const auto empty = device.allocate<int>(0, {.shareable = true});
  const Handles handles{
      device.allocate<std::uint32_t>(shared_words, {.shareable = true}).share(), empty.share(), {}, {}};
  device.synchronize();
  const Scratch scratch;
  scratch.write("handles", {reinterpret_cast<const char*>(&handles), sizeof handles});
  const Outcome outcome = scenario("partner", {{"GANTRY_TEST_FOLDER", scratch.path()}});
  CHECK((outcome.status == 1 && outcome.says("the process that shared it must still have")));
}

DEVICE_TEST("on Vulkan, a process that exits completes the records of its submitted work, and fails the rest",
            "[sharing]") {
  if (device.backend() != "vulkan") {
    skip("the driver decides what becomes of the records of a process that has ended");
    return;
  }
  const auto words = device.upload(Words(shared_words), {.shareable = true});
  const gantry::Event ready = device.create_event({.shareable = true});
  const gantry::Event done = device.create_event({.shareable = true});
  const Handles handles{words.share(), {}, ready.share(), done.share()};
  const Scratch scratch;
  scratch.write("handles", {reinterpret_cast<const char*>(&handles), sizeof handles});
  CHECK(scenario("leaving_partner", {{"GANTRY_TEST_FOLDER", scratch.path()}}).status == 0);
  stream.wait(done);
  CHECK(stream.download(words) == Words(shared_words, 8));
  refused(invalid_state, [&] { ready.synchronize(); }, "has ended");
  refused(invalid_state, [&] { stream.wait(ready); }, "has ended");
  stream.record(ready);
  ready.synchronize();
}

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <thread>
#include <utility>

#include "tests/support/fixture.hpp"

using namespace test;

namespace {

/// One of every kind of object, all in use by work that is still to run on `stream`.
struct Everything {
  explicit Everything(gantry::Device device)
      : stream(device.create_stream()),
        event(device.create_event()),
        module(device.load_module(data("kernels.gantry"))),
        blend(module.kernel<Blend>("blend")),
        pinned(device.allocate_pinned<std::uint32_t>(count)),
        from(device.allocate<std::uint32_t>(count)),
        to(device.upload(Words(count))),
        graph(device.capture([&](StreamRef captured) { launch_blend(captured, blend, to, from, 2); })),
        executable(graph.instantiate()) {
    std::ranges::copy(noise(count), pinned.begin());
    stream.launch(executable);
    stream.fill(to, 0);
    stream.synchronize();
  }

  void enqueue(gantry::PinnedBuffer<std::uint32_t>& result) {
    stream.copy(pinned, from);
    launch_blend(stream, blend, to, from, 1);
    stream.record(event);
    stream.launch(executable);
    stream.copy(to, result);
  }

  static Words expected() {
    Words values(count);
    for (const std::uint32_t salt : {1U, 2U}) blend_on_cpu(values, noise(count), salt);
    return values;
  }

  static constexpr std::size_t count = 5000;

  Stream stream;
  gantry::Event event;
  gantry::Module module;
  gantry::Kernel<Blend> blend;
  gantry::PinnedBuffer<std::uint32_t> pinned;
  Buffer<std::uint32_t> from;
  Buffer<std::uint32_t> to;
  gantry::Graph graph;
  gantry::GraphExec executable;
};

/// Overwrites whatever the pools are willing to hand out.
void scribble(StreamRef stream) {
  std::vector<Buffer<std::uint32_t>> buffers;
  std::vector<gantry::PinnedBuffer<std::uint32_t>> pinned;
  for (int i = 0; i < 4; ++i) {
    stream.fill(buffers.emplace_back(stream.allocate<std::uint32_t>(Everything::count)), 0xDEAD);
    std::ranges::fill(pinned.emplace_back(stream.device().allocate_pinned<std::uint32_t>(Everything::count)), 0xDEAD);
  }
  stream.synchronize();
}

}  // namespace

DEVICE_TEST("every object may be destroyed while its work is pending, without a wait", "[lifetime]") {
  auto result = device.allocate_pinned<std::uint32_t>(Everything::count);
  auto objects = std::make_unique<Everything>(device);
  Gate gate(objects->stream);
  objects->enqueue(result);
  SECTION("on the same thread") { objects.reset(); }
  SECTION("on a thread that never touched the device") {
    std::jthread([&] { objects.reset(); }).join();
  }
  scribble(stream);
  CHECK(gate.open());
  device.synchronize();
  CHECK_SAME(result, Everything::expected());
  CHECK(device.pool_statistics().used_bytes + device.pool_statistics().pending_bytes == 0);
}

DEVICE_TEST("every object may be destroyed in a host callback, even the callback's own stream", "[lifetime]") {
  auto result = device.allocate_pinned<std::uint32_t>(Everything::count);
  auto objects = std::make_shared<Everything>(device);
  Gate gate(objects->stream);
  objects->stream.add_callback([objects] {});
  objects->enqueue(result);
  const std::weak_ptr<Everything> watched = std::exchange(objects, nullptr);
  CHECK_FALSE(watched.expired());
  CHECK(gate.open());
  device.synchronize();
  CHECK(watched.expired());
  CHECK_SAME(result, Everything::expected());
}

DEVICE_TEST("a callback may destroy its stream before the call that adds it has returned", "[lifetime]") {
  std::atomic<int> ran{0};
  const auto churn = [&] {
    for (int i = 0; i < 500; ++i) {
      Stream owner = device.create_stream();
      const StreamRef borrowed = owner;
      borrowed.add_callback([&ran, owner = std::move(owner)] { ++ran; });
    }
  };
  std::array<std::jthread, 6> threads;
  for (std::jthread& thread : threads) thread = std::jthread(churn);
  for (std::jthread& thread : threads) thread.join();
  device.synchronize();
  CHECK(ran == 3000);
}

DEVICE_TEST("a buffer made on one stream and in use on another is not reused until that one is done", "[lifetime]") {
  const Stream user = device.create_stream();
  const Words values = noise(Everything::count);
  auto copy = device.allocate<std::uint32_t>(values.size());
  auto buffer = stream.upload(values);
  const std::uint32_t* const address = buffer.data();
  stream.synchronize();
  scribble(stream);

  Gate gate(user);
  user.copy(buffer, copy);
  SECTION("while the first is idle") {}
  SECTION("while the first is busy too") { stream.fill(stream.allocate<int>(1), 0); }
  buffer = {};
  CHECK(stream.allocate<std::uint32_t>(values.size()).data() != address);
  scribble(stream);
  scribble(stream);
  CHECK(gate.open());
  CHECK_SAME(user.download(copy), values);
}

DEVICE_TEST("pinned memory is not reused while a copy from it is pending, even for the same stream", "[lifetime]") {
  auto buffer = device.allocate<int>(1000);
  auto pinned = device.allocate_pinned<int>(1000);
  std::ranges::fill(pinned, 5);
  Gate gate(stream);
  stream.copy(pinned, buffer);
  pinned = {};
  pinned = device.allocate_pinned<int>(1000);
  std::ranges::fill(pinned, 6);
  CHECK(gate.open());
  CHECK(stream.download(buffer) == std::vector(1000, 5));
}

DEVICE_TEST("a kernel keeps its module alive, and a temporary buffer lasts for its launch", "[lifetime]") {
  gantry::Kernel<Saxpy> copy;
  {
    const auto original = kernel<Saxpy>("saxpy");
    copy = original;
  }
  device.synchronize();
  device.trim();
  auto y = stream.upload(std::vector{1.0F, 2.0F});
  stream.launch(copy, gantry::cover(2), 2, 10.0F, stream.upload(std::vector{3.0F, 4.0F}), y);
  CHECK(stream.download(y) == std::vector{31.0F, 42.0F});
  CHECK(copy.device() == device);
}

DEVICE_TEST("moving a buffer onto itself keeps it", "[lifetime]") {
  auto buffer = stream.upload(noise(10));
  auto& same_buffer = buffer;
  auto& same_stream = stream;
  buffer = std::move(same_buffer);
  stream = std::move(same_stream);
  CHECK(stream.download(buffer) == noise(10));
}

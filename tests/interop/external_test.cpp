// Semaphores, and memory that several APIs share.

#include <unistd.h>

#include <algorithm>
#include <thread>

#include <gantry/context.hpp>
#include <gantry/external.hpp>

#include "tests/support/fixture.hpp"
#include "tests/support/session.hpp"

using namespace test;
using gantry::Device;
using gantry::Semaphore;

namespace {

struct External : Fixture {
  bool lacks_semaphores() const {
    return lacks(Feature::semaphores, [&] { device.create_semaphore(); });
  }

  /// Only Vulkan exports, so what it shares with is tested from there.
  bool lacks_exports() const {
    const auto import_nothing = [&] { gantry::import_memory<int>(device, {}, 1); };
    if (lacks(Feature::external_memory, import_nothing)) return true;
    refused(invalid_argument, import_nothing, "descriptor");
    if (device.backend() == "vulkan") return false;
    auto buffer = device.allocate<int>(1, {.shareable = true});
    refused(unsupported, [&] { gantry::export_memory(buffer); }, "only Vulkan");
    skip(device.id() + " only imports");
    return true;
  }

  /// Runs the rest of the test with another Vulkan context, and with CUDA if that drives the same GPU.
  Device each_importer() {
    std::vector<std::string> selectors{""};
    for (const gantry::BackendInfo& backend : gantry::backends()) {
      for (std::size_t i = 0; i < backend.devices.size() && backend.name == "cuda"; ++i) {
        if (backend.devices[i].uuid == device.properties().uuid) selectors.push_back("cuda:" + std::to_string(i));
      }
    }
    const std::string selector = GENERATE_REF(from_range(selectors));
    UNSCOPED_INFO("importer: " << selector);
    if (!selector.empty()) return gantry::open(selector);
    second = gantry::create_context(device.id());
    return second.device();
  }

  gantry::Context second;
};

}  // namespace

#define EXTERNAL_TEST(name) TEST_CASE_METHOD(External, name, "[interop][external]")

EXTERNAL_TEST("a wait for a semaphore may come before its signal, on however many streams") {
  if (lacks_semaphores()) return;
  const auto blend = kernel<Blend>("blend");
  Semaphore semaphore = device.create_semaphore({.initial_value = 5});
  auto total = device.upload(Words{1});
  const auto zero = device.upload(Words{0});
  // More than there are queues, and the last first.
  std::vector<Stream> streams;
  for (std::uint32_t turn = 20; turn > 10; --turn) {
    const Stream& next = streams.emplace_back(device.create_stream());
    next.wait(semaphore, turn);
    launch_blend(next, blend, total, zero, turn);
    next.signal(semaphore, turn + 1);
  }
  stream.wait(semaphore, 5);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  CHECK(stream.read(total) == 1);
  CHECK(std::ranges::none_of(streams, [](const Stream& one) { return one.query(); }));
  stream.signal(semaphore, 11);
  semaphore = {};
  Words expected{1};
  for (std::uint32_t turn = 11; turn <= 20; ++turn) blend_on_cpu(expected, Words{0}, turn);
  CHECK(streams.front().download(total) == expected);
}

EXTERNAL_TEST("a semaphore is not lowered, captured, or used on another device") {
  if (lacks_semaphores()) return;
  const Semaphore semaphore = device.create_semaphore({.initial_value = 5});
  refused(invalid_argument, [&] { stream.signal(semaphore, 5); }, "at 5");
  {
    const Gate gate(stream);
    stream.signal(semaphore, 7);
    refused(invalid_argument, [&] { stream.signal(semaphore, 7); }, "at 7");
  }
  refused(invalid_argument, [&] { stream.wait(Semaphore(), 1); }, "empty");
  refused(invalid_argument, [&] { wrapped_device().create_stream().wait(semaphore, 1); }, "belongs to");
  stream.capture([&](StreamRef on) {
    refused(capture_failed, [&] { on.signal(semaphore, 6); });
    refused(capture_failed, [&] { on.wait(semaphore, 1); });
  });
}

EXTERNAL_TEST("imported memory is the same memory, and outlives the buffer that it came from") {
  if (lacks_exports()) return;
  const Device importer = each_importer();
  const Stream theirs = importer.create_stream();
  auto buffer = device.upload(noise(100000), {.shareable = true});
  auto imported = gantry::import_memory(importer, buffer);
  CHECK_SAME(theirs.download(imported), noise(100000));
  importer.fill(imported.subspan(99999), 7);
  CHECK(stream.read(buffer, 99999) == 7);

  const gantry::MemoryFile file = gantry::export_memory(buffer);
  buffer = {};
  device.reclaim();
  const auto again = gantry::import_memory<std::uint32_t>(importer, file, 100000);
  refused(invalid_argument, [&] { gantry::import_memory<std::byte>(importer, file, file.allocation_bytes + 1); });
  CHECK(close(file.descriptor) == 0);
  CHECK((theirs.read(again, 99999) == 7 && theirs.read(imported, 99999) == 7));

  auto plain = device.allocate<int>(1);
  refused(invalid_argument, [&] { gantry::import_memory(importer, plain); }, "shareable");
  refused(
      invalid_argument, [&] { gantry::import_memory<int>(importer, {100000, 4096, true}, 1); }, "no open descriptor");
}

EXTERNAL_TEST("one buffer passes 1,000 times between two APIs' kernels, with no wait on the host") {
  if (lacks_exports()) return;
  if (lacks(Feature::external_semaphores, [&] { device.create_semaphore({.shareable = true}); })) return;
  const Device importer = each_importer();
  const Stream theirs = importer.create_stream();
  const auto blend = kernel<Blend>("blend");
  const auto their_blend = load_kernel<Blend>(importer, "blend");
  constexpr std::size_t count = 100000;
  Words expected = noise(count, 1);
  const Words added = noise(count, 2);
  auto buffer = device.upload(expected, {.shareable = true});
  auto imported = gantry::import_memory(importer, buffer);
  const auto from = device.upload(added);
  const auto their_from = importer.upload(added);
  const Semaphore turn = device.create_semaphore({.shareable = true});
  const Semaphore their_turn = gantry::import_semaphore(importer, turn);

  for (std::uint32_t step = 0; step < 2000; step += 2) {
    stream.wait(turn, step);
    launch_blend(stream, blend, buffer, from, step);
    stream.signal(turn, step + 1);
    theirs.wait(their_turn, step + 1);
    launch_blend(theirs, their_blend, imported, their_from, step + 1);
    theirs.signal(their_turn, step + 2);
  }
  for (std::uint32_t step = 0; step < 2000; ++step) blend_on_cpu(expected, added, step);
  stream.wait(turn, 2000);
  CHECK_SAME(stream.download(buffer), expected);

  const int descriptor = gantry::export_semaphore(turn);
  theirs.signal(gantry::import_semaphore(importer, descriptor), 2001);
  CHECK(close(descriptor) == 0);
  stream.wait(turn, 2001);
  stream.synchronize();
  importer.synchronize();
  refused(invalid_argument, [&] { gantry::import_semaphore(importer, device.create_semaphore()); }, "shareable");
}

// One device's use of another's memory and events. Each test runs on two devices over the one under test, and on two
// real ones where there are.

#include <algorithm>
#include <future>

#include "tests/support/fixture.hpp"

using namespace test;
using gantry::Device;
using gantry::MemoryKind;

namespace {

struct Pair : Fixture {
  void choose() {
    std::vector pairs{std::pair(wrapped_device(), wrapped_twin())};
    const std::vector<gantry::BackendInfo> all = gantry::backends();
    const std::size_t count = std::ranges::find(all, device.backend(), &gantry::BackendInfo::name)->devices.size();
    if (count > 1 && device.supports(Feature::peer_access)) {
      const Device next =
          gantry::open(device.backend() + ':' + std::to_string((static_cast<std::size_t>(device.index()) + 1) % count));
      if (device.can_access(next)) pairs.emplace_back(device, next);
    }
    std::tie(user, owner) = pairs[GENERATE_COPY(range(std::size_t{0}, pairs.size()))];
    users = user.create_stream();
    owners = owner.create_stream();
    blend = load_kernel<Blend>(user, "blend");
  }

  ~Pair() override {
    if (!user) return;
    CHECK_NOTHROW([&] {
      user.disable_peer_access(owner);
      user.synchronize();
      owner.synchronize();
      owner.trim();
      for (const auto kind : {MemoryKind::device, MemoryKind::pinned, MemoryKind::unified})
        CHECK(owner.pool_statistics(kind).reserved_bytes == 0);
    }());
  }

  Device user;
  Device owner;
  Stream users;
  Stream owners;
  gantry::Kernel<Blend> blend;
};

}  // namespace

#define PAIR_TEST(name) TEST_CASE_METHOD(Pair, name, "[peers]")

DEVICE_TEST("a device has access to itself, and to none of another backend", "[peers]") {
  CHECK(device.can_access(device));
  device.enable_peer_access(device);
  CHECK_FALSE(device.can_access(wrapped_device()));
  refused(unsupported, [&] { device.enable_peer_access(wrapped_device()); }, "peer_access");
  refused(invalid_argument, [&] { device.enable_peer_access({}); }, "empty");
  device.disable_peer_access(wrapped_device());
}

PAIR_TEST("kernels, copies and fills use a peer's memory while access is enabled, and only then") {
  choose();
  Words expected = noise(1000);
  auto theirs = owner.upload(expected);
  auto ours = user.upload(noise(1000, 2));
  const auto check_refused = [&] {
    refused(invalid_argument, [&] { launch_blend(users, blend, theirs, ours, 1); }, owner.id(), "enable_peer_access");
    refused(invalid_argument, [&] { users.copy(theirs, ours); }, "enable_peer_access");
    refused(invalid_argument, [&] { users.fill(theirs, 0); }, "enable_peer_access");
  };
  check_refused();
  user.enable_peer_access(owner);
  user.enable_peer_access(owner);
  refused(invalid_argument, [&] { owners.fill(ours, 0); }, "enable_peer_access");
  refused(invalid_argument, [&] { users.copy(theirs.subspan(0, 10), theirs.subspan(5, 10)); }, "overlap");
  const gantry::Module module = owner.load_module(data("contents.gantry"));
  refused(invalid_argument, [&] { users.fill(module.variable<int>("counter"), 0); }, "; copy it over");

  launch_blend(users, blend, theirs, ours, 1);
  blend_on_cpu(expected, noise(1000, 2), 1);
  users.fill(theirs.subspan(10, 5), 4);
  std::fill_n(&expected[10], 5, 4);
  users.copy(theirs, ours);
  user.disable_peer_access(owner);
  CHECK_SAME(owners.download(theirs), expected);
  CHECK_SAME(users.download(ours), expected);
  check_refused();
}

PAIR_TEST("memory that a peer is using is not reused, and a peer's graph keeps it") {
  choose();
  user.enable_peer_access(owner);
  auto theirs = owner.upload(noise(1000));
  auto replayed = owner.upload(noise(1000, 2));
  auto ours = user.allocate<std::uint32_t>(2000);
  const gantry::GraphExec graph =
      user.capture([&](StreamRef on) { on.copy(replayed, ours.subspan(1000)); }).instantiate();
  const std::array addresses{theirs.data(), replayed.data()};
  Gate gate(users);
  users.copy(theirs, ours.subspan(0, 1000));
  theirs = {};
  replayed = {};
  std::vector<Buffer<std::uint32_t>> later;
  for (int i = 0; i < 1000; ++i) {
    owners.fill(later.emplace_back(owners.allocate<std::uint32_t>(1000)), 0);
    REQUIRE(std::ranges::count(addresses, later.back().data()) == 0);
  }
  CHECK(gate.open());
  later.clear();
  users.synchronize();
  owner.synchronize();
  CHECK(owner.pool_statistics().used_bytes == 4096);
  users.launch(graph);
  CHECK_SAME(users.download(ours.subspan(0, 1000)), noise(1000));
  CHECK_SAME(users.download(ours.subspan(1000)), noise(1000, 2));
}

PAIR_TEST("an owner that is out of memory waits for its peer to let go") {
  choose();
  user.enable_peer_access(owner);
  owner.set_pool_options({.limit_bytes = 4 * mebibyte});
  auto theirs = owner.allocate<std::byte>(3 * mebibyte);
  Gate gate(users);
  users.fill(theirs, std::byte{1});
  theirs = {};
  auto next = std::async(std::launch::async, [&] { return owner.allocate<std::byte>(3 * mebibyte); });
  CHECK(next.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
  CHECK(gate.open());
  CHECK_NOTHROW(next.get());
  owner.set_pool_options({});
}

PAIR_TEST("with access, sending does not wait, and is in order on both streams") {
  choose();
  user.enable_peer_access(owner);
  auto theirs = owner.allocate<std::uint32_t>(1000);
  auto kept = owner.allocate<std::uint32_t>(1000);
  auto ours = user.upload(noise(1000));
  Gate gate(owners);
  owners.fill(theirs, 3);
  owners.copy(theirs, kept);
  users.send(ours, owners, theirs);
  users.fill(ours, 0);
  CHECK(gate.open());
  CHECK_SAME(owners.download(theirs), noise(1000));
  CHECK(owners.download(kept) == Words(1000, 3));
}

PAIR_TEST("a stream waits for an event of another device, but does not record it") {
  choose();
  const gantry::Event event = owner.create_event();
  refused(invalid_argument, [&] { users.record(event); }, "belongs to " + owner.id());
  Gate gate(owners);
  owners.record(event);
  users.wait(event);
  CHECK_FALSE(users.query());
  CHECK(gate.open());
  users.synchronize();
}

PAIR_TEST("pinned memory is pinned for the backend's other devices, and outlasts their work") {
  choose();
  auto pinned = owner.allocate_pinned<std::uint32_t>(1000);
  auto ours = user.upload(noise(1000));
  if (pinned.data() != pinned.mapped().data()) {
    CHECK(device.backend() == "vulkan");
    refused(invalid_argument, [&] { users.fill(pinned.mapped(), 0); }, "belongs to " + owner.id());
    return;
  }
  std::ranges::fill(pinned, 0);
  Gate gate(users);
  users.copy(ours, pinned);
  launch_blend(users, blend, ours, pinned.mapped(), 1);
  CHECK(pinned[0] == 0);
  const std::uint32_t* address = pinned.data();
  pinned = {};
  CHECK(owner.allocate_pinned<std::uint32_t>(1000).data() != address);
  CHECK(gate.open());
  Words expected = noise(1000);
  blend_on_cpu(expected, noise(1000), 1);
  CHECK_SAME(users.download(ours), expected);
}

PAIR_TEST("the host's access to unified memory waits for another device that uses it") {
  choose();
  auto unified = owner.upload(Words{1}, {.kind = MemoryKind::unified});
  if (unified.host().data() != unified.data()) {
    CHECK(device.backend() == "vulkan");
    refused(invalid_argument, [&] { users.fill(unified, 0); }, "belongs to " + owner.id());
    return;
  }
  for (const unsigned value : {2U, 3U}) {
    users.add_callback([] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); });
    users.fill(unified, value);
    CHECK(unified[0] == value);
  }
}

DEVICE_TEST("a peer that has faulted holds none of the owner's memory", "[peers]") {
  CHECK(scenario("faulted_peer").says("peer: device_fault; the owner reserves 0"));
}

// Random operations over several streams and threads, against a model on the CPU. GANTRY_TEST_SEED and
// GANTRY_TEST_OPERATIONS choose another run. The seed fixes each thread's choices, but not how the threads interleave.

#include <future>
#include <iostream>

#include "tests/model/feature_actor.hpp"
#include "tests/support/session.hpp"

using namespace test;
using namespace test::model;

namespace {

constexpr unsigned thread_count = 3;
constexpr unsigned phases = 4;
/// A run of this many has the GPU to itself, and lasts long enough for memory to settle in its first phase.
constexpr unsigned long long_run = 500'000;

struct Model : Fixture {
  void equip(Equipment& equipment) const {
    equipment.blends = device.load_module(data("blends.gantry"));
    if (device.supports(Feature::textures)) equipment.textures = device.load_module(data("textures.gantry"));
    if (device.supports(Feature::dynamic_parallelism))
      equipment.nested = device.compile(nested_blend, {.dynamic_parallelism = true});
    if (device.supports(Feature::linking)) equipment.linked = device.link({{.path = data("link/blends.gantry")}}).image;
    if (device.supports(Feature::separate_contexts)) equipment.context = gantry::create_context(device.id());
    if (device.supports(Feature::semaphores)) equipment.exporter = device;
    for (const gantry::BackendInfo& backend : gantry::backends()) {
      for (std::size_t i = 0; i < backend.devices.size() && backend.name == "vulkan"; ++i) {
        if (device.backend() == "cuda" && backend.devices[i].uuid == device.properties().uuid)
          equipment.exporter = gantry::open("vulkan:" + std::to_string(i));
      }
      if (backend.name != "faulty" || !device.supports(Feature::peer_access)) continue;
      equipment.peers = {wrapped_device(), wrapped_twin()};
      equipment.peers[0].enable_peer_access(equipment.peers[1]);
    }
  }

  struct Holdings {
    std::size_t host_bytes;
    std::size_t device_bytes;
    std::ptrdiff_t descriptors;
  };

  /// With nothing in use, pending or cached. It is printed at once, so that a run which dies shows how far it came.
  Holdings holdings_at_rest(World& world, const Equipment& equipment) const {
    for (Slot& slot : world.slots) slot.buffer = {};
    for (const gantry::Device one :
         {device, equipment.context.device(), equipment.exporter, equipment.peers[0], equipment.peers[1]}) {
      if (one) one.reclaim();
    }
    if (world.driver_pool) world.driver_pool.trim();
    const gantry::MemoryInfo info = device.memory_info();
    const Holdings held{resident_bytes(), info.total_bytes - info.free_bytes,
                        std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})};
    std::cout << "at rest: " << held.host_bytes / mebibyte << " MiB of the host, " << held.device_bytes / mebibyte
              << " of the device, " << held.descriptors << " descriptors\n";
    return held;
  }
};

}  // namespace

TEST_CASE("the model test has an operation for every feature but the profiler's, which only watch", "[model]") {
  for (const Feature feature : gantry::all_features()) {
    INFO(name(feature));
    CHECK(std::ranges::count(FeatureActor::ways(), feature, &FeatureActor::Way::feature) ==
          (feature == Feature::hardware_metrics || feature == Feature::pc_sampling ? 0 : 1));
  }
}

TEST_CASE_METHOD(Model, "random work over several streams and threads matches a model on the CPU", "[model]") {
  const unsigned long seed = setting("GANTRY_TEST_SEED", 1);
  const unsigned long operations =
      setting("GANTRY_TEST_OPERATIONS", device.properties().kind == gantry::DeviceKind::software ? 9000 : 45000);
  CAPTURE(seed, operations);
  World world{device, kernel<Blend>("blend")};
  Equipment equipment;
  equip(equipment);
  if (device.supports(Feature::driver_pools))
    world.driver_pool = device.create_driver_pool({.release_threshold_bytes = SIZE_MAX});
  for (SharedStream& one : world.streams) one = std::make_shared<const Stream>(device.create_stream());

  // Features' operations are slow, so a long run has fewer of them for each other one.
  const unsigned long each = operations / phases / thread_count;
  const unsigned long between_features =
      std::max(2UL, setting("GANTRY_TEST_FEATURE_PERIOD", std::min(each / FeatureActor::ways().size() / 2, 100UL)));
  std::vector<Holdings> at_rest;
  for (unsigned phase = 0; phase < phases && world.mismatches == 0; ++phase) {
    std::array<std::future<void>, thread_count> threads;
    for (unsigned i = 0; i < thread_count; ++i) {
      threads[i] = std::async(std::launch::async, [&, i] {
        FeatureActor actor(world, equipment, (seed * phases + phase) * thread_count + i);
        try {
          for (unsigned long done = 1; done <= each && world.mismatches == 0; ++done)
            done % between_features == 0 ? actor.act_with_feature() : actor.act();
        } catch (const std::exception& error) {
          // The other threads go on meanwhile, and what has gone wrong may end the process.
          std::cerr << error.what() << '\n';
          throw;
        }
      });
    }
    for (auto& thread : threads) CHECK_NOTHROW(thread.get());
    for (Slot& slot : world.slots) Actor(world, seed).finish(slot);
    if (operations >= long_run) at_rest.push_back(holdings_at_rest(world, equipment));
  }
  device.synchronize();
  if (equipment.peers[0]) equipment.peers[0].disable_peer_access(equipment.peers[1]);

  if (world.mismatches != 0) FAIL("the device differs from the model in " << world.mismatches << " checks");
  CHECK(world.checks > operations / 20);
  for (std::size_t i = 0; const FeatureActor::Way& way : FeatureActor::ways()) {
    count_for(name(way.feature));
    CHECK((equipment.uses.at(i++) != 0) == device.supports(way.feature));
  }
  for (const Holdings& held : at_rest) {
    CHECK(held.host_bytes < at_rest.front().host_bytes + 64 * mebibyte);
    // A software device reports the whole machine's memory, and takes its own from the process.
    if (device.properties().kind != gantry::DeviceKind::software)
      CHECK(held.device_bytes < at_rest.front().device_bytes + 64 * mebibyte);
    CHECK(held.descriptors < at_rest.front().descriptors + 64);
  }
}

#include <future>
#include <thread>

#include <gantry/context.hpp>

#include "tests/support/fixture.hpp"

using namespace test;
using gantry::Context;
using gantry::Device;

namespace {

struct Contexts : Fixture {
  Context create(const gantry::ContextOptions& options = {}) const {
    return gantry::create_context(device.id(), options);
  }
  bool lacks_contexts() const {
    return lacks(Feature::separate_contexts, [&] { create(); });
  }
  bool lacks_control() const {
    return lacks(Feature::context_control, [&] { gantry::activate(device); });
  }
  bool lacks_default_streams() const {
    return lacks(Feature::native_objects, [&] { gantry::default_stream(device); });
  }
};

/// One of each kind of object, with work pending on them.
struct Everything {
  explicit Everything(Device on)
      : device(on),
        stream(device.create_stream()),
        event(device.create_event()),
        module(device.load_module(data("kernels.gantry"))),
        blend(module.kernel<Blend>("blend")),
        to(device.upload(Words{2})),
        from(device.upload(Words{5}, {.kind = gantry::MemoryKind::unified})),
        pinned(device.allocate_pinned<std::uint32_t>(1)),
        graph(device.capture([&](StreamRef captured) { launch_blend(captured, blend, to, from, 0); })),
        node(graph.nodes().front()),
        executable(graph.instantiate()) {
    if (device.supports(Feature::textures)) {
      array = device.upload_array(Words{1}, {{gantry::ChannelType::uint32}, {1, 1}});
      texture = device.create_texture(array);
    }
    if (device.supports(Feature::virtual_memory)) {
      range = device.reserve_addresses(1);
      pages = device.allocate_physical(1);
      range.map(0, pages);
    }
    if (device.supports(Feature::driver_pools)) {
      pool = device.create_driver_pool();
      pooled = device.allocate<int>(1, {.driver_pool = &pool});
    }
    if (device.supports(Feature::semaphores)) semaphore = device.create_semaphore();
    if (device.supports(Feature::native_objects)) borrowed = gantry::default_stream(device);
    if (device.supports(Feature::host_registration)) registered = device.register_host(host);
    stream.launch(executable);
    stream.copy(to, pinned);
    stream.record(event);
  }

  /// Each call that could reach the driver.
  std::vector<std::function<void()>> uses() {
    std::vector<std::function<void()>> all{[&] { device.allocate<int>(1); },
                                           [&] { device.create_stream(); },
                                           [&] { device.synchronize(); },
                                           [&] { device.memory_info(); },
                                           [&] { device.trim(); },
                                           [&] { device.load_module(data("kernels.gantry")); },
                                           [&] { launch_blend(stream, blend, to, from, 0); },
                                           [&] { stream.synchronize(); },
                                           [&] { stream.launch(executable); },
                                           [&] { event.synchronize(); },
                                           [&] { module.kernel<Saxpy>("saxpy"); },
                                           [&] { blend.attributes(); },
                                           [&] { from.host(); },
                                           [&] { from.host_unsynchronized(); },
                                           [&] { graph.nodes(); },
                                           [&] { graph.instantiate(); },
                                           [&] { executable.update(graph); },
                                           [&] { executable.update(node, [](StreamRef) {}); }};
    if (array) all.emplace_back([&] { device.create_texture(array); });
    if (range) all.insert(all.end(), {[&] { range.unmap(0); }, [&] { range.map(0, pages); }});
    if (pool) all.emplace_back([&] { pool.trim(); });
    if (borrowed) all.emplace_back([&] { borrowed.synchronize(); });
    if (semaphore) all.emplace_back([&] { stream.signal(semaphore, 1); });
    return all;
  }

  Device device;
  Stream stream;
  gantry::Event event;
  gantry::Module module;
  gantry::Kernel<Blend> blend;
  Buffer<std::uint32_t> to;
  Buffer<std::uint32_t> from;
  gantry::PinnedBuffer<std::uint32_t> pinned;
  gantry::Graph graph;
  gantry::GraphNode node;
  gantry::GraphExec executable;
  gantry::TextureArray array;
  gantry::Texture texture;
  gantry::AddressRange range;
  gantry::PhysicalMemory pages;
  gantry::DriverPool pool;
  Buffer<int> pooled;
  gantry::Semaphore semaphore;
  Stream borrowed;
  Words host = Words(10);
  Buffer<std::uint32_t> registered;
};

}  // namespace

#define CONTEXT_TEST(name) TEST_CASE_METHOD(Contexts, name, "[interop][context]")

CONTEXT_TEST("a separate context does all that the primary one does, and keeps to itself") {
  if (lacks_contexts()) return;
  const Context context = create();
  CHECK((context.device() != device && context.device().id() == device.id() && gantry::open(device.id()) == device));
  Everything all(context.device());
  all.event.synchronize();
  CHECK(all.pinned[0] == 71);

  auto own = device.allocate<std::uint32_t>(1);
  refused(invalid_argument, [&] { stream.copy(all.to, own); }, "context");
  refused(invalid_argument, [&] { stream.wait(all.event); }, "context");
  all.stream.send(all.to, stream, own);
  CHECK(stream.read(own) == 71);
}

CONTEXT_TEST("the objects of an ended context refuse every use, and may be destroyed at leisure") {
  if (lacks_contexts()) return;
  Context context = create();
  const Device ended = context.device();
  auto all = std::make_unique<Everything>(ended);
  const auto kept = std::make_shared<int>();
  all->graph.retain(kept);
  if (GENERATE(true, false)) {
    context.destroy();
    context.destroy();
  } else {
    context = {};
  }
  // It may get the very handles and addresses of the other.
  const Context next = create();
  Everything fresh(next.device());

  for (const auto& use : all->uses()) refused(invalid_state, use, "destroyed");
  refused(invalid_state, [&] { fresh.stream.copy(all->to, fresh.to); }, "destroyed");
  refused(invalid_state, [&] { fresh.stream.copy(all->pinned, fresh.to); }, "destroyed");
  refused(invalid_state, [&] { launch_blend(fresh.stream, all->blend, fresh.to, fresh.from, 0); }, "destroyed");
  refused(invalid_state, [&] { fresh.stream.wait(all->event); }, "destroyed");
  CHECK((all->blend.name() == "blend" && all->stream.priority() == 0 && ended.id() == device.id()));
  all.reset();
  CHECK(kept.use_count() == 1);
  CHECK(ended.pool_statistics().reserved_bytes == 0);
  fresh.stream.launch(fresh.executable);
  CHECK(fresh.stream.read(fresh.to) == 71 * 33 + 5);
}

CONTEXT_TEST("ending a context waits for its work") {
  if (lacks_contexts()) return;
  bool has_run = false;
  {
    const Context context = create();
    context.device().create_stream().add_callback([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      has_run = true;
    });
  }
  CHECK(has_run);
}

CONTEXT_TEST("a context cannot end in a capture or a callback, and stays usable") {
  if (lacks_contexts()) return;
  Context context = create();
  const Device inner = context.device();
  const Stream own = inner.create_stream();
  own.capture([&](StreamRef) {
    refused(capture_failed, [&] { context.destroy(); });
    std::async(std::launch::async, [&] { refused(capture_failed, [&] { context.destroy(); }, "thread"); }).get();
  });
  own.add_callback([&] { context = {}; });
  own.synchronize();
  const std::vector<std::string> logged = take_log();
  CHECK((logged.size() == 1 && logged.front().find("stays open") != std::string::npos));
  CHECK(own.read(own.upload(Words{3})) == 3);
}

CONTEXT_TEST("a context has the scheduling that it was made with") {
  if (lacks_contexts()) return;
  using enum gantry::WaitMode;
  const gantry::WaitMode mode = GENERATE(spin, yield, block);
  const Context context = create({.scheduling = mode});
  const Device inner = context.device();
  CHECK((inner.supports(Feature::context_control) ? context_options(inner).scheduling : inner.wait_mode()) == mode);
  CHECK(inner.create_stream().read(inner.upload(Words{3})) == 3);
  refused(invalid_argument, [&] { create({.native_flags = 1}); }, "flag");
  refused(unavailable, [&] { gantry::create_context(device.backend() + ":99"); }, ":99");
}

CONTEXT_TEST("a primary context has a state and flags, and can be released and reset") {
  if (lacks(Feature::context_control, [&] { gantry::reset_primary_context(device.id()); })) return;
  const Outcome outcome = scenario("primary_context");
  CHECK(outcome.status == 0);
  CHECK(outcome.says("at first: inactive\nopen: active, blocks\n"));
  CHECK(outcome.says("released: inactive, invalid_state, another device, right\n"));
  CHECK(outcome.says("reset: inactive, invalid_state, another device, right\n"));
  CHECK(outcome.says("clean-ups: 1 before release, 0 before reset\n"));
}

CONTEXT_TEST("a limit and the cache preference are the context's own") {
  if (lacks_control()) return;
  const Context context = device.supports(Feature::separate_contexts) ? create() : Context();
  const Device changed = context ? context.device() : device;
  const std::size_t before = limit(device, gantry::Limit::stack_bytes);
  set_limit(changed, gantry::Limit::stack_bytes, before + 1024);
  CHECK(limit(changed, gantry::Limit::stack_bytes) == before + 1024);
  CHECK(limit(device, gantry::Limit::stack_bytes) == (context ? before : before + 1024));
  set_limit(changed, gantry::Limit::stack_bytes, before);

  set_cache_preference(changed, gantry::CachePreference::shared);
  if (runs_nvidias_code(device)) CHECK(cache_preference(changed) == gantry::CachePreference::shared);
  set_cache_preference(changed, gantry::CachePreference::none);
  // NVIDIA's driver leaves a change to later work, which would then hold up the streams of another test.
  const Stream later = changed.create_stream();
  auto source = later.upload(noise(1000));
  auto target = later.allocate<std::uint32_t>(1000);
  later.copy(source, target);
  launch_blend(later, load_kernel<Blend>(changed, "blend"), target, source, 0);
  Words expected = noise(1000);
  blend_on_cpu(expected, noise(1000), 0);
  CHECK_SAME(later.download(target), expected);
  if (device.backend() == "hip") {
    refused(unsupported, [&] { limit(device, gantry::Limit::pending_launches); });
    return;
  }
  for (const auto& [which, value] : {std::pair(gantry::Limit::printf_bytes, 4 * mebibyte),
                                     {gantry::Limit::heap_bytes, 32 * mebibyte},
                                     {gantry::Limit::pending_launches, 4096},
                                     {gantry::Limit::l2_fetch_bytes, 32},
                                     {gantry::Limit::persisting_l2_bytes, 0}}) {
    set_limit(changed, which, value);
    CHECK(limit(changed, which) == value);
  }
}

CONTEXT_TEST("scopes nest, and leave the thread's context as it was") {
  if (lacks_control()) return;
  Context context = device.supports(Feature::separate_contexts) ? create() : Context();
  const Device other = context ? context.device() : device;
  const auto current = [&] { return gantry::current_device(device.backend()); };
  std::async(std::launch::async, [&] {
    if (context) CHECK_FALSE(current());
    gantry::activate(device);
    CHECK(current() == device);
    {
      const gantry::ContextScope outer(other);
      CHECK(current() == other);
      {
        const gantry::ContextScope inner(device);
        CHECK(current() == device);
      }
      CHECK(current() == other);
      if (context) context.destroy();
    }
    CHECK(current() == device);
  }).get();
}

CONTEXT_TEST("the legacy stream and blocking streams wait for each other, and no other does") {
  if (lacks_default_streams()) {
    refused(unsupported, [&] { device.create_stream({.blocking = true}); }, "native_objects");
    return;
  }
  const Stream legacy = GENERATE(true, false) ? gantry::legacy_stream(device) : gantry::default_stream(device);
  const Stream blocking = device.create_stream({.blocking = true});
  const bool legacy_first = GENERATE(true, false);
  auto value = device.allocate<int>(2);
  Gate gate(legacy_first ? legacy : blocking);
  const StreamRef second = legacy_first ? blocking : legacy;
  second.fill(value.subspan(0, 1), 1);
  stream.fill(value.subspan(1), 2);
  stream.synchronize();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  CHECK_FALSE(second.query());
  CHECK(gate.open());
  CHECK(second.download(value) == std::vector{1, 2});
}

CONTEXT_TEST("each thread has its own per-thread stream, which protects buffers from every thread") {
  if (lacks_default_streams()) return;
  Stream mine = gantry::per_thread_stream(device);
  auto source = device.upload(noise(1000));
  auto target = device.allocate<std::uint32_t>(1000);
  auto elsewhere = device.allocate<int>(1);
  // Under compute-sanitizer, a process's first such copy holds up other streams until it has run, in raw CUDA too.
  mine.copy(source, target);
  mine.fill(target, 0);
  mine.synchronize();
  Gate gate(mine);
  mine.copy(source, target);
  std::async(std::launch::async, [&] {
    refused(invalid_state, [&] { mine.synchronize(); }, "another thread");
    const Stream theirs = gantry::per_thread_stream(device);
    theirs.fill(elsewhere, 1);
    theirs.synchronize();
    source = {};
    mine = {};
    theirs.fill(theirs.allocate<std::uint32_t>(1000), 0);
    theirs.synchronize();
  }).get();
  CHECK(gate.open());
  CHECK_SAME(gantry::per_thread_stream(device).download(target), noise(1000));
}

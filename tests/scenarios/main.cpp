// What a test can see only from outside: how a process starts, forks and ends.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <future>
#include <iostream>
#include <map>
#include <thread>

#include <gantry/gantry.hpp>

#include "tests/faults/control.hpp"
#include "tests/scenarios/contexts.hpp"
#include "tests/scenarios/damage.hpp"
#include "tests/scenarios/partner.hpp"
#include "tests/scenarios/threads.hpp"
#include "tests/support/kernels.hpp"

using namespace test;

namespace {

/// Made before any device, and so destroyed after Gantry has stopped.
struct Application {
  gantry::Stream stream;
  gantry::Event event;
  gantry::Kernel<Blend> blend;
  gantry::Buffer<std::uint32_t> buffer;
  gantry::PinnedBuffer<int> pinned;
  gantry::GraphExec graph;

  void start(gantry::Device device) {
    stream = device.create_stream();
    event = device.create_event();
    blend = load_kernel<Blend>(device, "blend");
    buffer = stream.upload(noise(2000000));
    pinned = device.allocate_pinned<int>(1);
    graph = device.capture([&](gantry::StreamRef captured) { work(captured); }).instantiate();
  }

  void work(gantry::StreamRef on) { launch_blend(on, blend, buffer.subspan(0, 1000000), buffer.subspan(1000000), 0); }
} application;

/// Joins, at exit, a thread that may then be waiting for a held stream.
std::future<void> waiter;

struct WaitsAtExit {
  gantry::StreamRef stream;
  ~WaitsAtExit() {  // NOLINT(bugprone-exception-escape): the test is that nothing is thrown.
    if (!stream) return;
    stream.synchronize();
    stream.device().synchronize();
    application.event.synchronize();
  }
} waits_at_exit;

const char* verdict(gantry::StreamRef stream) {
  return stream.download(stream.upload(noise(100))) == noise(100) ? "right" : "wrong";
}

gantry::Device wrapped_device() { return gantry::open("faulty:" + std::to_string(gantry::open().index())); }

void open_device() {
  const gantry::Device device = gantry::open();
  std::cout << "opened " << device.id() << ' ' << name(device.properties().kind) << '\n';
}

void statics() {
  // Starts every driver now: the validation layer ends all its instances with the newest.
  gantry::backends();
  application.start(gantry::open());
  static const auto destroyed_before_gantry_stops = application.stream.upload(noise(10));
  // Made while the device is open, so it may use the device to the end, whatever is opened later.
  static const std::shared_ptr<void> works_at_exit(nullptr, [stream = gantry::open().create_stream()](void*) {
    std::cout << (stream.download(destroyed_before_gantry_stops) == noise(10) ? "" : "wrong at exit\n");
  });
  wrapped_device();
  application.stream.launch(application.graph);
  application.stream.record(application.event);
  application.event.synchronize();
  waits_at_exit.stream = application.stream;
  std::cout << "leaving\n";
}

void exit_while_busy() {
  application.start(gantry::open());
  for (int i = 0; i < 20; ++i) application.work(application.stream);
  std::cout << "leaving\n";
}

void exit_while_held() {
  application.start(gantry::open());
  application.stream.add_callback([] { std::this_thread::sleep_for(std::chrono::seconds(1)); });
  application.work(application.stream);
  application.stream.add_callback([] { std::cout << "a callback ran during exit\n"; });
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  std::cout << "leaving\n";
}

void wait_during_exit() {
  exit_while_held();
  waits_at_exit.stream = application.stream;
  // Elsewhere the thread would be inside the driver as that ends, which is not Gantry's to make safe.
  if (gantry::open().backend() != "vulkan") return;
  waiter = std::async(std::launch::async, [] { application.stream.synchronize(); });
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

void use_after_fork() {
  application.start(gantry::open());
  application.work(application.stream);
  const pid_t child = fork();
  if (child == 0) {
    const gantry::Device device = application.stream.device();
    const std::vector<std::function<void()>> calls{[] { gantry::open(); },
                                                   [] { gantry::backends(); },
                                                   [&] { device.allocate<int>(1); },
                                                   [&] { device.load_module(data("kernels.cu")); },
                                                   [] { application.work(application.stream); },
                                                   [] { application.stream.synchronize(); }};
    int refusals = 0;
    for (const auto& call : calls) {
      try {
        call();
      } catch (const gantry::Error& error) {
        if (error.message().starts_with("this process is a fork")) ++refusals;
      }
    }
    std::cout << "child: " << refusals << " of " << calls.size() << " calls name the fork\n" << std::flush;
    application = {};
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  std::cout << "child ended with " << status << "; parent " << verdict(application.stream) << '\n';
}

void pool() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  std::cout << verdict(stream);
  device.synchronize();
  {
    auto one = stream.allocate<char>(1);
    auto other = stream.allocate<char>(1001);
    stream.fill(other, 'x');
    stream.copy(other.subspan(1000), one);
    std::cout << ", reserved " << device.pool_statistics().reserved_bytes << " with two buffers";
  }
  stream.synchronize();
  std::cout << " and " << device.pool_statistics().reserved_bytes << " with none\n";
}

void default_memory() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  const auto name_of = [](gantry::MemoryKind kind) {
    return kind == gantry::MemoryKind::device ? "device" : kind == gantry::MemoryKind::pinned ? "pinned" : "unified";
  };
  Words expected = noise(1000, 1);
  auto to = stream.upload(expected);
  const auto from = device.upload(noise(1000, 2));
  launch_blend(stream, load_kernel<Blend>(device, "blend"), to, from, 3);
  blend_on_cpu(expected, noise(1000, 2), 3);
  std::cout << (stream.download(to) == expected && from.kind() == to.kind() ? "right" : "wrong") << " in "
            << name_of(to.kind())
            << " memory; asked for: " << name_of(device.allocate<int>(1, {.kind = gantry::MemoryKind::device}).kind())
            << '\n';
}

void report_fault(gantry::Device device, const std::function<void()>& cause) {
  application.start(device);
  try {
    cause();
    application.stream.synchronize();
  } catch (const gantry::Error& error) {
    std::cout << "first: " << name(error.code()) << ' ' << error.native().name << '\n';
  }
  const long calls_before = fault_control().calls;
  const std::vector<std::function<void()>> calls{
      [&] { application.work(application.stream); }, [&] { application.stream.synchronize(); },
      [&] { device.allocate<int>(1); }, [&] { device.create_stream(); }, [&] { application.event.synchronize(); }};
  int failed = 0;
  for (const auto& call : calls) {
    try {
      call();
    } catch (const gantry::Error& error) {
      if (error.code() == gantry::ErrorCode::device_fault && fault_control().calls == calls_before) ++failed;
    }
  }
  application = {};
  std::cout << failed << " of " << calls.size() << " later calls failed with it\n";
}

void fault() {
  report_fault(wrapped_device(), [] { fault_control().arm(1, gantry::ErrorCode::device_fault); });
}

void faulted_peer() {
  const gantry::Device owner = wrapped_device();
  const std::vector<gantry::BackendInfo> all = gantry::backends();
  const int count = static_cast<int>(std::ranges::find(all, "faulty", &gantry::BackendInfo::name)->devices.size() / 2);
  const gantry::Device peer = gantry::open("faulty:" + std::to_string(owner.index() + count));
  peer.enable_peer_access(owner);
  const gantry::Stream stream = peer.create_stream();
  auto before = owner.allocate<int>(1);
  auto after = owner.allocate<int>(1);
  // Only the wrapper faults, so this must not be a use of the memory.
  stream.add_callback([] {});
  before = {};
  fault_control().arm(1, gantry::ErrorCode::device_fault);
  try {
    stream.synchronize();
  } catch (const gantry::Error& error) {
    std::cout << "peer: " << name(error.code());
  }
  after = {};
  owner.trim();
  std::cout << "; the owner reserves " << owner.pool_statistics().reserved_bytes << '\n';
}

void trap() {
  report_fault(gantry::open(), [] { application.stream.launch(load_kernel<void()>(gantry::open(), "trap"), {}); });
}

/// Far outside any allocation.
void write_outside_memory() {
  const gantry::Device device = gantry::open();
  report_fault(device, [&] {
    const gantry::View wild(device, application.buffer.data() + (std::size_t{1} << 40U), 1);
    launch_blend(application.stream, application.blend, wild, application.buffer, 0);
  });
}

/// By one element, which only a memory checker sees.
void overrun() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  auto values = stream.upload(std::vector<float>(100));
  const auto neighbour = stream.upload(std::vector<float>(100));
  stream.launch(load_kernel<Saxpy>(device, "saxpy"), gantry::cover(101), 101, 1.0F, values, values);
  stream.synchronize();
}

void write_outside_surface() {
  const gantry::Device device = gantry::open();
  const auto write = device.load_module(data("textures.gantry")).kernel<void(gantry::SurfaceHandle)>("write_outside");
  const gantry::Surface surface = device.create_surface(device.allocate_array({.extent = {4, 4}, .writable = true}));
  report_fault(device, [&] { application.stream.launch(write, {}, surface); });
}

void lose_device() {
  report_fault(gantry::open(), [] {
    application.stream.add_callback([] {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      *static_cast<std::atomic<bool>*>(dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "gantry_device_is_lost")) = true;
    });
    application.work(application.stream);
  });
}

/// Of 30 chains of 3 nodes side by side.
void count_barriers() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  auto words = device.allocate<std::uint32_t>(30);
  gantry::Graph graph = device.create_graph();
  for (std::size_t i = 0; i < words.size(); ++i) {
    graph.capture({}, [&](gantry::StreamRef on) {
      for (const std::uint32_t value : {1U, 2U, 3U}) on.fill(words.subspan(i, 1), value);
    });
  }
  auto& barriers = *static_cast<std::atomic<int>*>(dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "gantry_barriers"));
  barriers = 0;
  const gantry::GraphExec executable = graph.instantiate();
  std::cout << barriers.exchange(0) << " barriers to instantiate, ";
  stream.launch(executable);
  std::cout << barriers << " to launch, ";
  std::cout << (stream.download(words) == Words(30, 3) ? "right" : "wrong") << '\n';
}

void shuffle() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  const gantry::Module module = device.compile(R"(#version 450
    #extension GL_EXT_buffer_reference : require
    #extension GL_KHR_shader_subgroup_shuffle : require
    layout(local_size_x = 128) in;
    layout(buffer_reference) buffer Words { uint at[]; };
    layout(push_constant) uniform P { Words to; };
    void main() {
      const uint half_way = gl_SubgroupSize / 2;
      to.at[gl_LocalInvocationIndex] = subgroupShuffleXor(gl_SubgroupInvocationID, half_way) ^ half_way ^ gl_SubgroupInvocationID;
    })");
  auto out = stream.upload(noise(128));
  stream.launch(module.kernel<void(std::uint32_t*)>("main"), {.block = 128}, out);
  std::cout << "shuffled " << (stream.download(out) == Words(128) ? "right" : "wrong") << '\n';
}

void features() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  auto y = stream.upload(std::vector{2.0F});
  stream.launch(device.load_module(data("formats.cu")).kernel<Saxpy>("saxpy"), {}, 1, 3.0F, y, y);
  std::cout << (stream.read(y) == 8.0F ? "right" : "wrong");
  try {
    device.load_module(data("formats.ptx"));
  } catch (const gantry::Error&) {
    std::cout << "; PTX refused";
  }
  std::cout << "; lacks:";
  for (const gantry::Feature feature : gantry::all_features()) {
    const bool is_too_new =
        (feature == gantry::Feature::cluster_launch || feature == gantry::Feature::dependent_launch) &&
        device.properties().compute_capability.major < 9;
    const bool is_vulkans = feature == gantry::Feature::semaphores;
    if (!device.supports(feature) && !is_too_new && !is_vulkans) std::cout << ' ' << name(feature);
  }
  std::cout << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> scenarios{{"open", open_device},
                                                    {"statics", statics},
                                                    {"exit_while_busy", exit_while_busy},
                                                    {"exit_while_held", exit_while_held},
                                                    {"fork", use_after_fork},
                                                    {"primary_context", primary_context},
                                                    {"foreign_reset", foreign_reset},
                                                    {"pool", pool},
                                                    {"default_memory", default_memory},
                                                    {"fault", fault},
                                                    {"faulted_peer", faulted_peer},
                                                    {"trap", trap},
                                                    {"write_outside_memory", write_outside_memory},
                                                    {"overrun", overrun},
                                                    {"link_damaged", link_damaged},
                                                    {"link_repeatedly", link_repeatedly},
                                                    {"load_damaged", load_damaged},
                                                    {"write_outside_surface", write_outside_surface},
                                                    {"wait_during_exit", wait_during_exit},
                                                    {"lose_device", lose_device},
                                                    {"count_barriers", count_barriers},
                                                    {"shuffle", shuffle},
                                                    {"features", features},
                                                    {"threads_as_needed", threads_as_needed},
                                                    {"idle_threads", idle_threads},
                                                    {"partner", run_partner},
                                                    {"lender", run_lender},
                                                    {"leaving_partner", run_leaving_partner}};
  scenarios.at(argc == 2 ? argv[1] : "")();
  return 0;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return 1;
}

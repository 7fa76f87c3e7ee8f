#include "tests/scenarios/contexts.hpp"

#include <dlfcn.h>

#include <functional>
#include <iostream>
#include <memory>

#include <gantry/context.hpp>

#include "tests/support/kernels.hpp"

namespace test {
namespace {

struct Work {
  gantry::Device device = gantry::open();
  gantry::Stream stream = device.create_stream();
  gantry::Event event = device.create_event();
  gantry::Stream borrowed = gantry::default_stream(device);
  gantry::Kernel<Blend> blend = load_kernel<Blend>(device, "blend");
  gantry::Buffer<std::uint32_t> to = device.upload(Words{2});
  gantry::Buffer<std::uint32_t> from = device.upload(Words{5});
  Words host = Words(10);
  gantry::Buffer<std::uint32_t> registered = device.register_host(host);

  void launch() {
    launch_blend(stream, blend, to, from, 0);
    stream.record(event);
  }
};

const char* activity() { return gantry::primary_context_state({}).active ? "active" : "inactive"; }

/// The new objects may get the very handles and addresses of the old, which go after them.
void report_ending(const std::function<void(gantry::Device)>& end) {
  auto old = std::make_unique<Work>();
  old->launch();
  end(old->device);
  std::cout << activity();
  Work fresh;
  try {
    old->launch();
  } catch (const gantry::Error& error) {
    std::cout << ", " << name(error.code());
  }
  std::cout << (fresh.device != old->device ? ", another device" : "");
  old.reset();
  fresh.launch();
  std::cout << (fresh.stream.read(fresh.to) == 71 ? ", right\n" : ", wrong\n");
}

void reset_behind_gantrys_back(gantry::Device device) {
  void* const reset = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuDevicePrimaryCtxReset_v2");
  reinterpret_cast<int (*)(int)>(reset)(device.index());
}

}  // namespace

void primary_context() {
  std::cout << "at first: " << activity() << '\n';
  gantry::set_primary_context_options({}, {.scheduling = gantry::WaitMode::block});
  const bool blocks = context_options(gantry::open()).scheduling == gantry::WaitMode::block &&
                      gantry::primary_context_state({}).options.scheduling == gantry::WaitMode::block;
  std::cout << "open: " << activity() << (blocks ? ", blocks\n" : "\n");
  int before_release = 0;
  int before_reset = 0;
  std::cout << "released: ";
  report_ending([&](gantry::Device device) {
    device.defer([&] { ++before_release; }, {.blocking = true});
    gantry::release_primary_context(device.id());
  });
  std::cout << "reset: ";
  report_ending([&](gantry::Device device) {
    device.defer([&] { ++before_reset; });
    gantry::reset_primary_context(device.id());
  });
  std::cout << "clean-ups: " << before_release << " before release, " << before_reset << " before reset\n";
}

void foreign_reset() {
  report_ending(reset_behind_gantrys_back);
  // As in many a program's main.
  Work work;
  work.launch();
  reset_behind_gantrys_back(work.device);
}

}  // namespace test

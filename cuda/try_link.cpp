// usage: try-link <REQUEST
//
// Runs one link for the CUDA plugin, in a process that the driver's linker is free to crash.

#include <sys/resource.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>
#include <iostream>

#include "base/os/file.hpp"
#include "cuda/errors.hpp"
#include "cuda/link.hpp"
#include "cuda/link_message.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

CUdevice find_device(const Uuid& wanted) {
  int count = 0;
  check(Vendor::api.device_count(&count), "counting the devices");
  for (CUdevice device = 0; device < count; ++device) {
    CUuuid uuid{};
    check(Vendor::api.device_uuid(&uuid, device), "reading a device's UUID");
    if (std::bit_cast<Uuid>(uuid) == wanted) return device;
  }
  backend::fail(ErrorCode::unavailable, "the device is not visible to it");
}

void start(const Uuid& device) {
  Symbols& api = Vendor::api;
  api = load_symbols();
  check(api.init(0), "starting the NVIDIA driver");
  listen_to_the_driver();
  CUcontext context = nullptr;
  check(api.primary_context_retain(&context, find_device(device)), "starting a context");
  check(api.context_push(context), "making a context current");
  if (!api.can_link()) backend::fail(ErrorCode::unavailable, "the driver has no linker");
}

void serve() {
  LinkRequest request;
  if (!decode(os::read_all(os::duplicate(STDIN_FILENO)).value_or(""), request))
    backend::fail(ErrorCode::invalid_argument, "this program is for Gantry's CUDA plugin alone");
  // The driver may log to the standard output.
  const os::Descriptor plugin = os::duplicate(STDOUT_FILENO);
  if (!plugin || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) backend::fail(ErrorCode::unavailable, "it has no output");
  start(request.device);
  os::write_all(plugin, link_started);
  LinkReply reply;
  const backend::Status status = backend::guarded([&] { reply.log = run_linker(request.inputs, request.output); });
  reply.is_linked = status.ok();
  reply.image = std::move(request.output.bytes);
  if (!status.ok()) reply.failure = status.failure();
  os::write_all(plugin, encode(std::move(reply)));
}

}  // namespace
}  // namespace gantry::cuda

int main() {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  const gantry::backend::Status status = gantry::backend::guarded(gantry::cuda::serve);
  if (!status.ok()) std::cerr << status.failure().message << ' ' << status.failure().native.name;
  // The driver's own cleanup would only take time.
  std::_Exit(status.ok() ? 0 : 1);
}

// usage: try-link <REQUEST
//
// Runs one link for the CUDA plugin, in a process that the driver's linker is free to crash.

#include <sys/resource.h>

#include <cstdlib>
#include <iostream>

#include "base/os/file.hpp"
#include "cuda/errors.hpp"
#include "cuda/link.hpp"
#include "cuda/link_message.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

void start(CUdevice device) {
  Symbols& api = Vendor::api;
  api = load_symbols();
  check(api.init(0), "starting the NVIDIA driver");
  listen_to_the_driver();
  CUcontext context = nullptr;
  check(api.primary_context_retain(&context, device), "starting a context");
  check(api.context_push(context), "making a context current");
  if (!api.can_link()) backend::fail(ErrorCode::unavailable, "the driver has no linker");
}

void serve() {
  LinkRequest request;
  if (!decode(os::read_all(os::duplicate(0)).value_or(""), request))
    backend::fail(ErrorCode::invalid_argument, "this program is for Gantry's CUDA plugin alone");
  start(request.device);
  std::cout << link_started << std::flush;
  LinkReply reply;
  const backend::Status status = backend::guarded([&] { reply.log = run_linker(request.inputs, request.output); });
  reply.is_linked = status.ok();
  reply.image = std::move(request.output.bytes);
  if (!status.ok()) reply.failure = status.failure();
  std::cout << encode(std::move(reply)) << std::flush;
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

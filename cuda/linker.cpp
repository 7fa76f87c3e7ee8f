#include <memory>
#include <utility>
#include <vector>

#include "base/os/system.hpp"
#include "cuda/link.hpp"
#include "cuda/link_trials.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

using backend::Code;
using backend::Failure;

Code device_runtime(backend::Cache& cache, const ErrorDetails& without) {
  std::string path = "libcudadevrt.a";
  std::string reason = "there is no CUDA Toolkit";
  if (backend::guarded([&] { path = text::join(Toolkit(cache).folder, '/', path); }).ok()) {
    if (auto bytes = os::read_file(path, reason)) return {ModuleFormat::library, path, std::move(*bytes)};
  }
  throw Failure({ErrorCode::unavailable,
                 text::join("kernels that launch kernels need '", path, "': ", reason,
                            "; set GANTRY_CUDA_ROOT to a toolkit that has it, or give it to Device::link"),
                 {},
                 without.log});
}

class Linker final : public backend::Linker {
 public:
  Linker(CUcontext context, const DeviceProperties& device) : context_(context), trials_(device) {}

  bool takes(ModuleFormat format) const noexcept override { return links(format); }

  backend::Status link(std::span<const Code> inputs, backend::Cache& cache, Code& linked,
                       std::string& log) noexcept override {
    const driver::Housekeeping<Vendor> scope(context_);
    backend::Status alone = backend::guarded([&] { log = trials_.link(inputs, cache, linked); });
    // Only on need, since the runtime may be missing, or newer than the driver.
    if (alone.ok() || alone.failure().log.find("__cudaCDP") == std::string::npos) return alone;
    return backend::guarded([&] {
      std::vector<Code> all(inputs.begin(), inputs.end());
      all.push_back(device_runtime(cache, alone.failure()));
      log = trials_.link(all, cache, linked);
    });
  }

 private:
  CUcontext context_;
  LinkTrials trials_;
};

}  // namespace

std::unique_ptr<backend::Linker> Vendor::linker(Context context, const DeviceProperties& device) {
  return api.can_link() ? std::make_unique<Linker>(context, device) : nullptr;
}

}  // namespace gantry::cuda

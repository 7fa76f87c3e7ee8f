#include <memory>
#include <string>
#include <utility>

#include "backends/driver/trials.hpp"
#include "base/lazy.hpp"
#include "base/os/process.hpp"
#include "base/os/shared_library.hpp"
#include "hip/amd/hiprtc.hpp"
#include "hip/platform.hpp"
#include "hip/vendor.hpp"

namespace gantry::hip::platform {
namespace {

using backend::Code;

struct Functions {
  explicit Functions(backend::Cache& cache) : toolkit(cache) {
    const std::string& file = toolkit.hiprtc;
    const os::SharedLibrary library(file);
    if (!library) backend::fail(ErrorCode::unavailable, library.error());
    library.require(error_name, "hiprtcGetErrorString", file);
    library.require(create, "hiprtcLinkCreate", file);
    library.require(add, "hiprtcLinkAddData", file);
    library.require(complete, "hiprtcLinkComplete", file);
    library.require(destroy, "hiprtcLinkDestroy", file);
  }

  Toolkit toolkit;
  decltype(&hiprtcGetErrorString) error_name = nullptr;
  decltype(&hiprtcLinkCreate) create = nullptr;
  decltype(&hiprtcLinkAddData) add = nullptr;
  decltype(&hiprtcLinkComplete) complete = nullptr;
  decltype(&hiprtcLinkDestroy) destroy = nullptr;
};

void require_sound(const Toolkit& toolkit, const Code& bitcode, const std::string& architecture) {
  const os::Finished trial =
      os::run({.words = {toolkit.home + "/try-bitcode", toolkit.comgr, architecture}, .input = bitcode.bytes});
  if (trial.output.ends_with("sound")) return;
  if (trial.output.ends_with("unavailable")) backend::fail(ErrorCode::unavailable, trial.errors);
  throw backend::Failure({ErrorCode::invalid_module,
                          text::join('\'', bitcode.name, "' is damaged, or is bitcode that this ROCm cannot compile"),
                          {},
                          trial.errors});
}

class Linker final : public backend::Linker {
 public:
  Linker(int device, std::string architecture) : device_(device), architecture_(std::move(architecture)) {}

  bool takes(ModuleFormat format) const noexcept override { return format == ModuleFormat::bitcode; }

  backend::Status link(std::span<const Code> inputs, backend::Cache& cache, Code& linked,
                       std::string& /*log*/) noexcept override {
    return backend::guarded([&] {
      const Functions& api = functions_.get(cache);
      const auto require = [&](hiprtcResult result) {
        if (result == HIPRTC_SUCCESS) return;
        throw backend::Failure({ErrorCode::compilation_failed,
                                text::join("linking ", linked.name,
                                           " failed; a symbol may be missing or defined twice, and with "
                                           "AMD_COMGR_REDIRECT_LOGS=stderr ROCm says which"),
                                {result, api.error_name(result), "reported by hiprtc"}});
      };
      for (const Code& input : inputs) {
        if (driver::needs_trial(input)) require_sound(api.toolkit, input, architecture_);
      }
      // It links for the current device.
      const Vendor::Scope scope(device_);
      hiprtcLinkState state = nullptr;
      require(api.create(0, nullptr, nullptr, &state));
      const std::unique_ptr<ihiprtcLinkState, decltype(api.destroy)> owner(state, api.destroy);
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        // Each is saved under its name, which must therefore be plain, and its own.
        require(api.add(state, HIPRTC_JIT_INPUT_LLVM_BITCODE, const_cast<char*>(inputs[i].bytes.data()),
                        inputs[i].bytes.size(), text::join("input-", i + 1, ".bc").c_str(), 0, nullptr, nullptr));
      }
      void* image = nullptr;
      std::size_t bytes = 0;
      require(api.complete(state, &image, &bytes));
      linked.format = ModuleFormat::code_object;
      linked.bytes.assign(static_cast<const char*>(image), bytes);
    });
  }

 private:
  int device_;
  std::string architecture_;
  Lazy<Functions> functions_;
};

}  // namespace

std::unique_ptr<backend::Linker> linker(int device, const DeviceProperties& properties) {
  return std::make_unique<Linker>(device, properties.architecture);
}

}  // namespace gantry::hip::platform

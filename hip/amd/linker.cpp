#include <memory>

#include "base/lazy.hpp"
#include "base/os/shared_library.hpp"
#include "hip/amd/hiprtc.hpp"
#include "hip/platform.hpp"
#include "hip/vendor.hpp"

namespace gantry::hip::platform {
namespace {

using backend::Code;

struct Functions {
  explicit Functions(backend::Cache& cache) {
    const std::string file = Toolkit(cache).hiprtc;
    const os::SharedLibrary library(file);
    if (!library) backend::fail(ErrorCode::unavailable, library.error());
    library.require(error_name, "hiprtcGetErrorString", file);
    library.require(create, "hiprtcLinkCreate", file);
    library.require(add, "hiprtcLinkAddData", file);
    library.require(complete, "hiprtcLinkComplete", file);
    library.require(destroy, "hiprtcLinkDestroy", file);
  }

  decltype(&hiprtcGetErrorString) error_name = nullptr;
  decltype(&hiprtcLinkCreate) create = nullptr;
  decltype(&hiprtcLinkAddData) add = nullptr;
  decltype(&hiprtcLinkComplete) complete = nullptr;
  decltype(&hiprtcLinkDestroy) destroy = nullptr;
};

class Linker final : public backend::Linker {
 public:
  explicit Linker(int device) : device_(device) {}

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
  Lazy<Functions> functions_;
};

}  // namespace

std::unique_ptr<backend::Linker> linker(int device) { return std::make_unique<Linker>(device); }

}  // namespace gantry::hip::platform

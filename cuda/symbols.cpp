#include "cuda/symbols.hpp"

#include "backends/contract/status.hpp"
#include "base/os/shared_library.hpp"

namespace gantry::cuda {
namespace {

constexpr const char* driver_library = "libcuda.so.1";

class Resolver {
 public:
  Resolver() : library_(driver_library), resolve_(library_.find<PFN_cuGetProcAddress_v12000>("cuGetProcAddress_v2")) {}

  const os::SharedLibrary& library() const noexcept { return library_; }

  template <class Function>
  bool find(Function& function, const char* symbol, int version) const noexcept {
    void* address = nullptr;
    if (resolve_ == nullptr ||
        resolve_(symbol, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr) != CUDA_SUCCESS) {
      return false;
    }
    function = reinterpret_cast<Function>(address);
    return function != nullptr;
  }

  template <class Function>
  void require(Function& function, const char* symbol, int version) const {
    if (find(function, symbol, version)) return;
    backend::fail(ErrorCode::unavailable, driver_library, " lacks ", symbol,
                  "; it is a stub, or older than the NVIDIA driver 525 (CUDA 12.0) that Gantry needs");
  }

 private:
  os::SharedLibrary library_;
  PFN_cuGetProcAddress_v12000 resolve_;
};

}  // namespace

int installed_driver_version() {
  PFN_cuDriverGetVersion_v2020 get_version = nullptr;
  int version = 0;
  const bool known = Resolver().find(get_version, "cuDriverGetVersion", 2020) && get_version(&version) == CUDA_SUCCESS;
  return known ? version : 0;
}

Symbols load_symbols() {
  const Resolver resolver;
  if (!resolver.library())
    backend::fail(ErrorCode::unavailable, "no NVIDIA driver is installed (", resolver.library().error(), ')');
  Symbols symbols;
#define GANTRY_REQUIRE(member, symbol, version) resolver.require(symbols.member, #symbol, version);
#define GANTRY_FIND(member, symbol, version) resolver.find(symbols.member, #symbol, version);
  GANTRY_CUDA_REQUIRED(GANTRY_REQUIRE)
  GANTRY_CUDA_OPTIONAL(GANTRY_FIND)
#undef GANTRY_REQUIRE
#undef GANTRY_FIND
  resolver.find(symbols.listen_to_log, "cuLogsRegisterCallback", 12090);
  return symbols;
}

}  // namespace gantry::cuda

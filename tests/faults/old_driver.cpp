// A libcuda.so.1 that stands in front of the real one, GANTRY_TEST_DRIVER, and behaves as an older driver does: it
// lacks the function GANTRY_TEST_HIDDEN, and refuses PTX as too new.

#include <cuda.h>
#include <cudaTypedefs.h>
#include <dlfcn.h>
#include <elf.h>

#include <cstring>

#include <gantry/export.hpp>

#include "base/os/system.hpp"

namespace {

PFN_cuLibraryLoadData_v12000 real_load = nullptr;

template <class... Options>
CUresult load_machine_code_only(CUlibrary* library, const void* code, Options... options) {
  if (std::strncmp(static_cast<const char*>(code), ELFMAG, SELFMAG) != 0) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  return real_load(library, code, options...);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" GANTRY_API CUresult cuGetProcAddress_v2(const char* symbol, void** function, int version, cuuint64_t flags,
                                                   CUdriverProcAddressQueryResult* status) {
  using gantry::os::environment;
  if (environment("GANTRY_TEST_HIDDEN") == symbol) return CUDA_ERROR_NOT_FOUND;
  void* driver = dlopen(environment("GANTRY_TEST_DRIVER").c_str(), RTLD_NOW);
  const auto resolve = reinterpret_cast<PFN_cuGetProcAddress_v12000>(dlsym(driver, "cuGetProcAddress_v2"));
  const CUresult result = resolve(symbol, function, version, flags, status);
  if (result == CUDA_SUCCESS && std::strcmp(symbol, "cuLibraryLoadData") == 0) {
    real_load = reinterpret_cast<PFN_cuLibraryLoadData_v12000>(*function);
    const PFN_cuLibraryLoadData_v12000 replacement = load_machine_code_only;
    *function = reinterpret_cast<void*>(replacement);
  }
  return result;
}

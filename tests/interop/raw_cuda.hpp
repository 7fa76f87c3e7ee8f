#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <gantry/cuda.hpp>

#include "tests/support/fixture.hpp"
#include "tests/support/session.hpp"

// cuda.h renames many functions to their current versions, so the name is expanded before it is quoted.
#define QUOTED(name) #name
#define RAW(name) reinterpret_cast<decltype(&(name))>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), QUOTED(name)))
#define REQUIRE_RAW(name, ...) REQUIRE(RAW(name)(__VA_ARGS__) == CUDA_SUCCESS)

namespace test {

inline CUdeviceptr address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

/// Makes the primary context current, and has a stream of its own in it, as a CUDA program would.
struct Neighbour : Fixture {
  bool lacks_cuda() {
    if (lacks(Feature::native_objects, [&] { gantry::cuda::borrow_stream(device, nullptr); })) return true;
    if (device.backend() != "cuda") {
      refused(unsupported, [&] { gantry::cuda::borrow_stream(device, nullptr); }, "the cuda backend");
      skip(device.id() + " has no CUDA streams");
      return true;
    }
    REQUIRE_RAW(cuDeviceGet, &ordinal, device.index());
    REQUIRE_RAW(cuDevicePrimaryCtxRetain, &primary, ordinal);
    REQUIRE_RAW(cuCtxSetCurrent, primary);
    REQUIRE_RAW(cuStreamCreateWithPriority, &raw, CU_STREAM_NON_BLOCKING, -1);
    return false;
  }

  ~Neighbour() override {
    if (primary == nullptr) return;
    if (raw != nullptr) RAW(cuStreamDestroy)(raw);
    RAW(cuCtxSetCurrent)(nullptr);
    RAW(cuDevicePrimaryCtxRelease)(ordinal);
  }

  /// It is pushed.
  CUcontext create_raw_context() const {
    CUcontext context = nullptr;
    const auto create = reinterpret_cast<CUresult (*)(CUcontext*, unsigned, CUdevice)>(
        dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxCreate_v2"));
    REQUIRE(create(&context, 0, ordinal) == CUDA_SUCCESS);
    return context;
  }

  CUdevice ordinal = 0;
  CUcontext primary = nullptr;
  CUstream raw = nullptr;
};

}  // namespace test

#pragma once

#include <dlfcn.h>

#include <gantry/cuda.hpp>
#include <gantry/hip.hpp>

#include "tests/support/fixture.hpp"

namespace test {

/// Calls the driver of a CUDA or HIP device as other code would. Their functions differ only in their names.
class RawDriver {
 public:
  explicit RawDriver(gantry::Device device) : device_(device), is_amds_(runs_amds_code(device)) {
    for (const char* name : {"libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7"}) {
      if (library_ == nullptr) library_ = dlopen(is_amds_ ? name : "libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    }
  }

  /// With the device current. Returns whether it succeeded.
  template <class... Arguments>
  bool call(const char* nvidias, const char* amds, Arguments... arguments) const {
    const gantry::ContextScope scope(device_);
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, is_amds_ ? amds : nvidias))(arguments...) == 0;
  }

 private:
  gantry::Device device_;
  bool is_amds_;
  void* library_ = nullptr;
};

/// A handle of either vendor's.
struct AnyHandle {
  template <class T>
  operator T*() const noexcept {
    return static_cast<T*>(value);
  }

  void* value = nullptr;
};

}  // namespace test

/// The function of that name in the header of the vendor of `device`.
#define OF_VENDOR(function, ...) \
  (device.backend() == "cuda" ? gantry::cuda::function(__VA_ARGS__) : gantry::hip::function(__VA_ARGS__))
#define HANDLE_OF(...)                                                                        \
  test::AnyHandle {                                                                           \
    device.backend() == "cuda" ? static_cast<void*>(gantry::cuda::native_handle(__VA_ARGS__)) \
                               : static_cast<void*>(gantry::hip::native_handle(__VA_ARGS__))  \
  }

#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

#include "bench/files.hpp"

namespace bench {

/// A function of the module of HIP's baselines. The runtime's path is empty on HIP's NVIDIA platform, which has none.
template <class Function>
Function* find_in_raw_hip(const std::string& runtime, const char* name) {
  if (!runtime.empty()) dlopen(runtime.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const module = dlopen(own_file("raw-hip.so").c_str(), RTLD_NOW);
  if (module == nullptr) throw std::runtime_error(std::string("there is no baseline for HIP: ") + dlerror());
  return reinterpret_cast<Function*>(dlsym(module, name));
}

}  // namespace bench

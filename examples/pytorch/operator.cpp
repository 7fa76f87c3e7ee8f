// An operator for PyTorch as a plain shared library, which softsign.py loads. It needs none of PyTorch's headers.

#include <cstddef>
#include <map>
#include <mutex>
#include <string>

#include <gantry/cuda.hpp>

#include "softsign.gantry.hpp"

namespace {

using Softsign = gantry::Kernel<void(const float*, float*, unsigned long long)>;

const Softsign& kernel_on(int ordinal) {
  static std::mutex mutex;
  static std::map<int, Softsign> loaded;
  const std::lock_guard lock(mutex);
  Softsign& kernel = loaded[ordinal];
  if (!kernel) {
    const gantry::Module module = gantry::open("cuda:" + std::to_string(ordinal)).load_module(kernels::softsign());
    kernel = module.kernel<void(const float*, float*, unsigned long long)>("softsign");
  }
  return kernel;
}

}  // namespace

/// Returns null, or else what went wrong. PyTorch keeps a tensor for the work on its stream, so views will do.
extern "C" GANTRY_API const char* softsign(int ordinal, CUstream_st* stream, const float* from, float* to,
                                           std::size_t count) noexcept try {
  const Softsign& kernel = kernel_on(ordinal);
  const gantry::Device device = kernel.device();
  gantry::cuda::borrow_stream(device, stream)
      .launch(kernel, gantry::cover(count), gantry::View(device, from, count), gantry::View(device, to, count), count);
  return nullptr;
} catch (const std::exception& error) {
  static thread_local std::string message;
  return (message = error.what()).c_str();
}

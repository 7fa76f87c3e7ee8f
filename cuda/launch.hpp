#pragma once

#include <memory>
#include <vector>

#include "backends/contract/module.hpp"
#include "cuda/vendor.hpp"

// Kernels, with what compute capability 9.0 added to their launches.
namespace gantry::cuda {

bool has_clusters(const DeviceProperties& device) noexcept;
bool has_dependent_launch(const DeviceProperties& device) noexcept;

/// Of a kernel or a function. None if `read` is null.
template <class Handle>
std::vector<backend::Parameter> parameters_of(Handle kernel,
                                              CUresult (*read)(Handle, std::size_t, std::size_t*, std::size_t*)) {
  std::vector<backend::Parameter> parameters;
  while (read != nullptr) {
    std::size_t offset = 0;
    std::size_t size = 0;
    const CUresult result = read(kernel, parameters.size(), &offset, &size);
    if (result == CUDA_ERROR_INVALID_VALUE) break;  // The driver has no count; this is the end of the list.
    check(result, "reading a kernel's parameters");
    parameters.push_back({size});
  }
  return parameters;
}

/// As the constructor of `driver::Kernel`.
std::unique_ptr<backend::Kernel> make_kernel(CUcontext context, CUfunction loaded, CUfunction launchable,
                                             backend::KernelInfo declared, const DeviceProperties& device);

}  // namespace gantry::cuda

#pragma once

#include <memory>

#include "backends/contract/module.hpp"
#include "cuda/vendor.hpp"

// What compute capability 9.0 added to launches.
namespace gantry::cuda {

bool has_clusters(const DeviceProperties& device) noexcept;
bool has_dependent_launch(const DeviceProperties& device) noexcept;

/// As the constructor of `driver::Kernel`.
std::unique_ptr<backend::Kernel> make_kernel(CUcontext context, CUfunction loaded, CUfunction launchable,
                                             backend::KernelInfo declared, const DeviceProperties& device);

}  // namespace gantry::cuda

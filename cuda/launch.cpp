#include "cuda/launch.hpp"

#include <array>
#include <utility>

#include "backends/driver/kernel.hpp"

namespace gantry::cuda {
namespace {

using backend::Status;
using PlainKernel = driver::Kernel<Vendor>;

constexpr auto& api = Vendor::api;

class Configuration {
 public:
  Configuration(const Dim3& grid, const Dim3& block, std::size_t shared_bytes, CUstream stream = nullptr) noexcept
      : native_{grid.x,
                grid.y,
                grid.z,
                block.x,
                block.y,
                block.z,
                static_cast<unsigned>(shared_bytes),
                stream,
                attributes_.data(),
                0} {}
  Configuration(const Configuration&) = delete;
  Configuration& operator=(const Configuration&) = delete;
  ~Configuration() = default;

  const CUlaunchConfig* get() const noexcept { return &native_; }

  CUlaunchAttributeValue& add(CUlaunchAttributeID id) noexcept {
    CUlaunchAttribute& attribute = attributes_[native_.numAttrs++] = {};
    attribute.id = id;
    return attribute.value;
  }

  void add_cluster(const Dim3& cluster) noexcept {
    add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {cluster.x, cluster.y, cluster.z};
  }

 private:
  /// Cleared one by one, since most launches have none.
  std::array<CUlaunchAttribute, 3> attributes_;
  CUlaunchConfig native_;
};

class Clusters final : public backend::Clusters {
 public:
  Clusters(CUcontext context, CUfunction function, const Dim3& fixed)
      : context_(context), function_(function), grid_(fixed.x != 0 ? fixed : Dim3()) {
    // More than 8 blocks. A launch is checked against what this device allows.
    check(api.function_set_attribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
          "allowing a kernel large clusters");
  }

  Status most_blocks(const Dim3& block, std::size_t shared_bytes, std::uint32_t& blocks) noexcept override {
    return ask(api.most_cluster_blocks, Configuration(grid_, block, shared_bytes), blocks);
  }

  Status count_active(const Dim3& cluster, const Dim3& block, std::size_t shared_bytes,
                      std::uint32_t& clusters) noexcept override {
    Configuration configuration(cluster, block, shared_bytes);
    configuration.add_cluster(cluster);
    return ask(api.active_clusters, configuration, clusters);
  }

 private:
  Status ask(auto query, const Configuration& configuration, std::uint32_t& count) const noexcept {
    const driver::Housekeeping<Vendor> scope(context_);
    int answer = 0;
    const CUresult result = query(&answer, function_, configuration.get());
    count = result == CUDA_SUCCESS ? static_cast<std::uint32_t>(answer) : 0;
    if (result == CUDA_ERROR_INVALID_CLUSTER_SIZE) return {};
    return driver::status_of<Vendor>(result, "reading a kernel's occupancy in clusters");
  }

  CUcontext context_;
  CUfunction function_;
  /// The least that the kernel allows.
  Dim3 grid_;
};

class ClusterKernel final : public PlainKernel {
 public:
  ClusterKernel(CUcontext context, CUfunction loaded, CUfunction launchable, backend::KernelInfo declared,
                const DeviceProperties& device)
      : PlainKernel(context, loaded, launchable, std::move(declared), device),
        clusters_(context, loaded, info().fixed_cluster) {}

  backend::Clusters* clusters() noexcept override { return &clusters_; }

 private:
  Clusters clusters_;
};

}  // namespace

bool has_dependent_launch(const DeviceProperties& device) noexcept {
  return device.compute_capability.major >= 9 && api.launch_with_attributes != nullptr;
}

bool has_clusters(const DeviceProperties& device) noexcept {
  return has_dependent_launch(device) && driver::has_all(api.most_cluster_blocks, api.active_clusters);
}

std::unique_ptr<backend::Kernel> make_kernel(CUcontext context, CUfunction loaded, CUfunction launchable,
                                             backend::KernelInfo declared, const DeviceProperties& device) {
  const auto get = [&](CUfunction_attribute which) { return PlainKernel::attribute(loaded, which); };
  declared.may_be_dependent = get(CU_FUNC_ATTRIBUTE_PTX_VERSION) >= 90;
  if (!has_clusters(device))
    return std::make_unique<PlainKernel>(context, loaded, launchable, std::move(declared), device);
  declared.fixed_cluster = {get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                            get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                            get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
  return std::make_unique<ClusterKernel>(context, loaded, launchable, std::move(declared), device);
}

Vendor::Result Vendor::launch_with_attributes(Function function, const backend::Launch& launch,
                                              Stream stream) noexcept {
  Configuration configuration(launch.grid, launch.block, launch.shared_bytes, stream);
  if (launch.has_cluster()) configuration.add_cluster(launch.cluster);
  if (launch.cooperative) configuration.add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
  if (launch.dependent)
    configuration.add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION).programmaticStreamSerializationAllowed = 1;
  return api.launch_with_attributes(configuration.get(), function, const_cast<void**>(launch.arguments), nullptr);
}

}  // namespace gantry::cuda

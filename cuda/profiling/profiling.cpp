// The parts of profiling that need no CUPTI, and the way to those that do.

#include "cuda/vendor.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

#ifdef GANTRY_HAS_CUPTI
#include "cuda/profiling/activity.hpp"
#include "cuda/profiling/counters.hpp"
#include "cuda/profiling/sampling.hpp"
#endif

namespace gantry::cuda {
namespace {

using backend::Collection;
using backend::guarded;
using backend::Status;

/// That of a plugin that was built without CUPTI's headers.
class BasicProfiling : public backend::Profiling {
 public:
  explicit BasicProfiling(CUcontext context) : context_(context) {}

  std::string obstacle(Feature /*feature*/) noexcept override { return missing; }
  Status trace(backend::ActivitySink& /*sink*/, std::unique_ptr<backend::Tracing>& /*tracing*/) noexcept override {
    return Status({ErrorCode::not_found, missing});
  }
  Status count(std::span<const std::string> /*metrics*/, std::size_t /*most_launches*/,
               std::unique_ptr<Collection<backend::CounterRecords>>& /*collection*/) noexcept override {
    return Status({ErrorCode::unsupported, missing});
  }
  Status sample(unsigned /*period_log2*/,
                std::unique_ptr<Collection<backend::SampleRecords>>& /*collection*/) noexcept override {
    return Status({ErrorCode::unsupported, missing});
  }

  Status set_collecting(bool collecting) noexcept override {
    const auto call = collecting ? Vendor::api.start_profiler : Vendor::api.stop_profiler;
    if (call == nullptr) return {};
    const driver::Housekeeping<Vendor> scope(context_);
    return driver::status_of<Vendor>(call(), "telling the external profiler");
  }

 protected:
  CUcontext context_;

 private:
  static constexpr const char* missing = "Gantry was built without the headers of CUPTI, of CUDA 12.6 or later";
};

#ifdef GANTRY_HAS_CUPTI
class Profiling final : public BasicProfiling {
 public:
  Profiling(CUcontext context, CUdevice device, ComputeCapability capability)
      : BasicProfiling(context), device_(device), capability_(capability) {}

  std::string obstacle(Feature feature) noexcept override {
    if (feature == Feature::hardware_metrics)
      return capability_ < ComputeCapability{7, 0} ? "its compute capability is below 7.0" : cupti().against_counting;
    return capability_ < ComputeCapability{7, 5} ? "its compute capability is below 7.5" : cupti().against_sampling;
  }

  Status trace(backend::ActivitySink& sink, std::unique_ptr<backend::Tracing>& tracing) noexcept override {
    if (!cupti().against_tracing.empty()) return Status({ErrorCode::not_found, cupti().against_tracing});
    return guarded([&] { tracing = begin_tracing(sink); });
  }

  Status count(std::span<const std::string> metrics, std::size_t most_launches,
               std::unique_ptr<Collection<backend::CounterRecords>>& collection) noexcept override {
    const Vendor::Scope scope(context_);
    return guarded([&] { collection = begin_counting(context_, device_, metrics, most_launches); });
  }

  Status sample(unsigned period_log2,
                std::unique_ptr<Collection<backend::SampleRecords>>& collection) noexcept override {
    const Vendor::Scope scope(context_);
    return guarded([&] { collection = begin_sampling(context_, period_log2); });
  }

 private:
  CUdevice device_;
  ComputeCapability capability_;
};

std::string nvtx_listener() noexcept { return cupti().file; }
[[maybe_unused]] bool is_own_profile() noexcept { return Subscription::exists(); }
#else
struct Profiling final : BasicProfiling {
  Profiling(CUcontext context, CUdevice /*device*/, ComputeCapability /*capability*/) : BasicProfiling(context) {}
};

std::string nvtx_listener() noexcept { return {}; }
[[maybe_unused]] bool is_own_profile() noexcept { return false; }
#endif

}  // namespace

std::unique_ptr<backend::Profiling> Vendor::profiling(Context context, int device, const DeviceProperties& properties) {
  return std::make_unique<Profiling>(context, device, properties.compute_capability);
}

#ifdef NVTX_VERSION
// Gantry's own trace has these already, and would get them a second time from CUPTI.
constinit const backend::Annotations nvtx{
    &nvtx_listener,
    [](const char* name) noexcept {
      const bool is_wanted = !is_own_profile();
      if (is_wanted) nvtxRangePushA(name);
      return is_wanted;
    },
    []() noexcept { nvtxRangePop(); },
    [](const char* name) noexcept {
      if (!is_own_profile()) nvtxMarkA(name);
    },
};
#else
constinit const backend::Annotations nvtx{&nvtx_listener, [](const char*) noexcept { return false; }, []() noexcept {},
                                          [](const char*) noexcept {}};
#endif

}  // namespace gantry::cuda

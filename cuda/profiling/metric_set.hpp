#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "backends/contract/profiling.hpp"
#include "cuda/profiling/cupti.hpp"

namespace gantry::cuda {

/// How a GPU's counters are set for some metrics, and how those follow from them. Within a `Subscription`.
class MetricSet {
 public:
  /// Refuses a name that this GPU does not have.
  MetricSet(CUcontext context, CUdevice device, std::span<const std::string> names);

  std::vector<const char*> names() const;
  std::span<const std::uint8_t> configuration() const noexcept { return configuration_; }
  const std::vector<backend::CounterRecords::Metric>& descriptions() const noexcept { return descriptions_; }
  std::uint32_t passes() const noexcept { return passes_; }

  std::vector<double> evaluate(std::span<const std::uint8_t> counter_data, std::size_t range) const;

 private:
  struct Profiler {
    Profiler();
    Profiler(const Profiler&) = delete;
    Profiler& operator=(const Profiler&) = delete;
    ~Profiler();
  };
  struct EndHost {
    void operator()(CUpti_Profiler_Host_Object* host) const noexcept;
  };

  void add(const std::string& name, const char* chip);

  Profiler profiler_;
  std::vector<std::string> names_;
  std::vector<std::uint8_t> available_;
  std::unique_ptr<CUpti_Profiler_Host_Object, EndHost> host_;
  std::vector<backend::CounterRecords::Metric> descriptions_;
  std::vector<std::uint8_t> configuration_;
  std::uint32_t passes_ = 0;
};

}  // namespace gantry::cuda

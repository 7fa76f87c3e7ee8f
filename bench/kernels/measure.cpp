#include <cmath>

#include "bench/files.hpp"
#include "bench/groups.hpp"
#include "bench/kernels/workloads.hpp"

namespace bench {

Results measure_kernels(gantry::Device device) {
  if (!device.supports(gantry::Feature::kernel_loops)) return {};
  const std::vector<gantry::Device> devices = beside_cuda(device);
  Results results;
  std::vector<double> logarithms(devices.size());
  for (const Workload& workload : workloads()) {
    if (workload.name == "black-scholes" && !device.supports(gantry::Feature::double_precision)) continue;
    try {
      const std::vector<Seconds> times = workload.run(Race(devices, module_file(std::string(workload.module))));
      results.push_back(result_of("kernel " + std::string(workload.name), times, 1 / 0.7));
      for (std::size_t i = 0; i < times.size(); ++i) logarithms[i] += std::log(times[i].count());
    } catch (const std::exception& error) {
      throw std::runtime_error(std::string(workload.name) + ": " + error.what());
    }
  }
  std::vector<Seconds> means(devices.size());
  for (std::size_t i = 0; i < means.size(); ++i)
    means[i] = Seconds(std::exp(logarithms[i] / static_cast<double>(results.size())));
  results.push_back(result_of("kernels, geometric mean", means, 1 / 0.95));
  return results;
}

}  // namespace bench

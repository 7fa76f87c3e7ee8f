#include "bench/loading.hpp"

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

#include "bench/subject.hpp"
#include "bench/timing.hpp"

namespace bench {

OwnCache::OwnCache() {
  std::string pattern = std::filesystem::temp_directory_path() / "gantry-bench-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot make " + pattern);
  folder_ = pattern;
  setenv("GANTRY_CACHE_DIR", folder_.c_str(), 1);
}

OwnCache::~OwnCache() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::vector<Result> measure_loading(gantry::Device device) {
  if (!device.supports(gantry::ModuleFormat::cuda)) return {};
  const std::filesystem::path source = kernel_folder() / "step.cu";
  std::vector<Seconds> cold;
  std::vector<Seconds> warm;
  for (int round = 0; round < 9; ++round) {
    // A name that no run has had, so that the driver's own caches miss too.
    const std::string name = "step_" + std::to_string(std::chrono::system_clock::now().time_since_epoch().count());
    for (std::vector<Seconds>* times : {&cold, &warm, &warm, &warm}) {
      gantry::Kernel<Step> kernel;
      times->push_back(
          time_of([&] { kernel = device.load_module(source, {.defines = {"step=" + name}}).kernel<Step>(name); }));
      kernel = {};
      // Unloads the module, which would otherwise be part of the next load.
      device.synchronize();
    }
  }
  return {{device.id(), "cold module load", median(cold)},
          {device.id(), "warm module load", median(warm), median(cold), "cold module load", 1.0 / 30}};
}

}  // namespace bench

#include <string>

#include "bench/compare.hpp"
#include "bench/files.hpp"
#include "bench/groups.hpp"
#include "bench/step.hpp"

namespace bench {

Results measure_loading(gantry::Device device) {
  if (!device.supports(gantry::ModuleFormat::cuda)) return {};
  const std::filesystem::path source = own_file("step.cu");
  const auto load = [&](const std::string& name) {
    gantry::Kernel<Step> kernel;
    const Seconds time =
        time_of([&] { kernel = device.load_module(source, {.defines = {"step=" + name}}).kernel<Step>(name); });
    kernel = {};
    // Unloads the module, which would otherwise be part of the next load.
    device.synchronize();
    return time;
  };
  // A name that no run has had, so that the driver's own caches miss too.
  const auto cold = [&] {
    return load("step_" + std::to_string(std::chrono::system_clock::now().time_since_epoch().count()));
  };
  const auto warm = [&] {
    load("step");
    return load("step");
  };
  return {compare({"warm module load", "a cold one", 1.0 / 30}, rounds_on(device, 6), warm, cold)};
}

}  // namespace bench

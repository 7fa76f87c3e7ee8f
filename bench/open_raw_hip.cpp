#include <dlfcn.h>
#include <link.h>

#include <stdexcept>
#include <string>

#include "bench/raw_hip_module.hpp"
#include "bench/subject.hpp"

namespace bench {

std::string hip_runtime(gantry::Device device) {
  // The driver is called "AMD, HIP 6.3".
  const std::string& driver = device.properties().driver;
  const std::string name = "libamdhip64.so." + std::to_string(std::stoi(driver.substr(driver.find("HIP ") + 4)));
  void* const runtime = dlopen(name.c_str(), RTLD_NOW | RTLD_NOLOAD);
  link_map* map = nullptr;
  return runtime != nullptr && dlinfo(runtime, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

std::unique_ptr<Subject> through_raw_hip(gantry::Device device) {
  const auto make = find_in_raw_hip<decltype(bench_make_raw_hip)>(hip_runtime(device), "bench_make_raw_hip");
  return std::unique_ptr<Subject>(make(device.index(), step_code(device)));
}

}  // namespace bench

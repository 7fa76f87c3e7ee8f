#include "tests/support/fixture.hpp"

#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <mutex>
#include <set>
#include <utility>

#include "tests/support/session.hpp"

namespace test {
namespace {

std::mutex log_mutex;
std::vector<std::string> logged;
/// The ids of the fixtures' devices.
std::set<std::string> used;

gantry::Device noted(gantry::Device device) {
  used.insert(device.id());
  return device;
}

void keep_message(gantry::LogLevel /*level*/, std::string_view message) {
  // The tests of Feature::kernel_loops check this warning, which comes whenever such a device is opened.
  if (message.find("ends long loops early") != std::string_view::npos) return;
  const std::lock_guard lock(log_mutex);
  logged.emplace_back(message);
}

/// A software device runs under the validation layer. Only another process can tell in time that it is one.
void prepare_environment() {
  // The variable stays if it names one device of the same backend.
  const char* const inherited = std::getenv("GANTRY_BACKEND");
  const bool narrower =
      inherited != nullptr &&
      strncasecmp(inherited + std::strspn(inherited, " \t"), selector().c_str(), selector().size()) == 0 &&
      selector().find(':') == std::string::npos;
  if (!selector().empty() && !narrower) setenv("GANTRY_BACKEND", selector().c_str(), 1);
  setenv("GANTRY_PLUGIN_PATH", (prefix() / "lib/gantry-tests/plugins").c_str(), 0);
  const Outcome opened = run("gantry-scenario", {"open"});
  if (opened.says(" software\n")) setenv("GANTRY_VULKAN_VALIDATION", "on", 1);
  if (const std::size_t at = opened.output.rfind("opened "); at != std::string::npos) {
    const std::string backend = opened.output.substr(at + 7, opened.output.find(':', at) - at - 7);
    setenv("GANTRY_TEST_WRAPPED", (prefix() / "lib/gantry" / ("gantry-" + backend + ".so")).c_str(), 1);
  }
  gantry::set_log_callback(keep_message);
}

std::string describe_device() {
  const gantry::Device device = gantry::open();
  const gantry::DeviceProperties& properties = device.properties();
  std::string lines = "device\t" + device.backend() + '\t' + std::string(name(properties.kind)) + '\t' +
                      properties.name + '\t' + properties.driver + '\n';
  for (const Feature feature : gantry::all_features()) {
    if (!device.supports(feature)) lines.append("lacks\t").append(name(feature)).append("\n");
  }
  return lines;
}

}  // namespace

std::vector<std::string> take_log() {
  const std::lock_guard lock(log_mutex);
  return std::exchange(logged, {});
}

Fixture::Fixture() : device(noted(gantry::open())), stream(device.create_stream()) {}

Fixture::~Fixture() {
  stream = {};
  CHECK_NOTHROW([&] {
    device.synchronize();
    device.trim();
    for (const auto kind : {gantry::MemoryKind::device, gantry::MemoryKind::pinned, gantry::MemoryKind::unified}) {
      CHECK(device.pool_statistics(kind).reserved_bytes == 0);
    }
  }());
  for (const std::string& message : take_log()) FAIL_CHECK(message);
}

Version Fixture::each_version(const std::string& name) const {
  const std::vector<Version> versions = versions_of(device, name);
  Version version = GENERATE_REF(from_range(versions));
  UNSCOPED_INFO(version.file);
  return version;
}

bool Fixture::lacks(Feature feature, const std::function<void()>& use) const {
  count_for(name(feature));
  if (device.supports(feature)) return false;
  refused(unsupported, use, name(feature));
  skip(device.id() + " lacks " + std::string(name(feature)));
  return true;
}

bool Fixture::lacks(ModuleFormat format, const std::function<void()>& use) const {
  if (device.supports(format)) return false;
  // A backend that takes source may still be without its compiler on this machine.
  refused(format == ModuleFormat::cuda ? unavailable : unsupported, use, "format " + std::string(name(format)));
  skip(device.id() + " does not take the format " + std::string(name(format)));
  return true;
}

Outcome Fixture::scenario(const std::string& name, Variables variables) const {
  variables.emplace("GANTRY_BACKEND", device.id());
  Outcome outcome = run("gantry-scenario", {name}, variables);
  UNSCOPED_INFO(outcome.output);
  return outcome;
}

gantry::Device Fixture::wrapped_device() const {
  return noted(gantry::open("faulty:" + std::to_string(device.index())));
}

gantry::Device Fixture::wrapped_twin() const {
  const std::vector<gantry::BackendInfo> all = gantry::backends();
  const auto count = std::ranges::find(all, device.backend(), &gantry::BackendInfo::name)->devices.size();
  return noted(gantry::open("faulty:" + std::to_string(count + static_cast<std::size_t>(device.index()))));
}

}  // namespace test

int main(int argc, char** argv) try {
  const int status = test::run_session(argc, argv, test::prepare_environment, test::describe_device);
  // Tests create further instances of Vulkan, after which the validation layer allows no wait during the exit.
  for (const std::string& id : test::used) gantry::open(id).synchronize();
  return status;
} catch (const gantry::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

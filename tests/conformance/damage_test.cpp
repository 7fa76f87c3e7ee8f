#include "tests/support/fixture.hpp"
#include "tests/support/session.hpp"

using namespace test;

DEVICE_TEST("a module of any format with a damaged byte loads or is refused, and the process goes on", "[damage]") {
  std::vector<std::string> files{"contents.gantry"};
  if (device.supports(ModuleFormat::spirv)) files.insert(files.end(), {"saxpy.spv", "formats.clang.ptx"});
  if (device.backend() == "cuda") {
    files.insert(files.end(),
                 {"formats." + device.properties().architecture + ".cubin", "formats.fatbin", "formats.small.fatbin",
                  "formats.fast.fatbin", "formats.ptx", "link/callee.o", "link/callee.a"});
  }
  for (const std::string& file : files) {
    CAPTURE(file);
    // The checks of its tables must do on their own here. Trials have the test below.
    const Outcome outcome = scenario("load_damaged", {{"GANTRY_TEST_MODULE", file}, {"GANTRY_LINK_TRIALS", "off"}});
    // Only a bundle has a checksum. Elsewhere, damage to a name or an instruction may leave a valid module.
    CHECK((outcome.status == 0 && outcome.says(file.ends_with(".gantry") ? "refused all, and" : "refused some, and")));
  }
}

DEVICE_TEST("a cubin whose damage only the linker meets links or is refused, and the process goes on", "[damage]") {
  if (device.backend() != "cuda") {
    skip("only CUDA links cubins");
    return;
  }
  // Should a driver come that survives all of these, the scenario needs other damage.
  const Outcome outcome = scenario("link_damaged");
  CHECK((outcome.status == 0 && outcome.says("is damaged: the driver's linker crashed") && outcome.says("goes on")));
}

DEVICE_TEST("a binary is tried in another process only until it has been linked once", "[damage]") {
  if (device.backend() != "cuda") {
    skip("only CUDA links objects");
    return;
  }
  const Scratch scratch;
  const auto with = [&](const char* variable, const char* value) {
    return scenario("link_repeatedly", {{"GANTRY_CACHE_DIR", scratch.path()}, {variable, value}});
  };
  CHECK(with("GANTRY_LINK_TRIALS", "off").says("ptx: alone\no: alone\no: alone\na: alone\n"));
  CHECK(with("GANTRY_LINK_TRIALS", "perhaps").says("GANTRY_LINK_TRIALS is 'perhaps'"));
  CHECK(with("GANTRY_CACHE_MEBIBYTES", "0").says("ptx: alone\no: tried\no: alone\n"));
  const Outcome first = with("GANTRY_LINK_TRIALS", "on");
  CHECK(first.says("ptx: alone\no: tried\no: alone\na: tried\nnote: the link could not run"));
  CHECK((first.status == 0 && first.says("CUDA_ERROR_NO_DEVICE")));
  CHECK(with("GANTRY_LINK_TRIALS", "on").says("ptx: alone\no: alone\no: alone\na: alone\n"));
}

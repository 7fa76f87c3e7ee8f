#include <sstream>

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace {

test::Outcome open_with(const std::string& plugin_path, const std::string& backend) {
  test::Outcome outcome =
      test::run("gantry-scenario", {"open"}, {{"GANTRY_PLUGIN_PATH", plugin_path}, {"GANTRY_BACKEND", backend}});
  UNSCOPED_INFO(outcome.output);
  return outcome;
}

}  // namespace

TEST_CASE("a plugin of another contract version is refused", "[plugin]") {
  CHECK(open_with("/absent:" + (test::prefix() / "lib/gantry-tests/unusable").string(), "stale")
            .says("of the plugin contract"));
}

TEST_CASE("a file that is no plugin is refused", "[plugin]") {
  const test::Scratch scratch;
  scratch.write("gantry-text.so", "not a library");
  std::filesystem::copy_file(test::prefix() / "lib/libgantry.so", scratch.path() / "gantry-core.so");
  CHECK(open_with(scratch.path(), "text").says("the text backend cannot start"));
  CHECK(open_with(scratch.path(), "core").says("is not a Gantry plugin"));
}

TEST_CASE("plugins are never taken from the working directory", "[plugin]") {
  const auto previous = std::filesystem::current_path();
  std::filesystem::current_path(test::prefix() / "lib/gantry-tests/unusable");
  for (const char* path : {"", ":", ".", "../unusable"}) CHECK(open_with(path, "stale").says("names no backend"));
  std::filesystem::current_path(previous);
}

TEST_CASE("with no backend named, the order is CUDA, HIP, then Vulkan from discrete to software", "[plugin]") {
  // A copy of the library, with a plugin beside it under each name whose devices all fail to start and say so.
  const test::Scratch scratch;
  std::filesystem::copy_file(test::prefix() / "lib/libgantry.so.0", scratch.path() / "libgantry.so.0");
  create_directory(scratch.path() / "gantry");
  for (const char* name : {"gantry-vulkan.so", "gantry-hip.so", "gantry-cuda.so", "gantry-another.so"}) {
    std::filesystem::copy_file(test::prefix() / "lib/gantry-tests/unusable/gantry-broken.so",
                               scratch.path() / "gantry" / name);
  }
  const auto tried = [&](const char* backend) {
    const std::string output =
        test::run("gantry-scenario", {"open"}, {test::in_front(scratch.path()), {"GANTRY_BACKEND", backend}}).output;
    std::istringstream lines(output.substr(0, output.find("no device is available")));
    std::string order;
    for (std::string line; std::getline(lines, line);) {
      const std::size_t start = line.find("the ") + 4;
      order += line.substr(start, line.find(" cannot") - start) + ';';
    }
    return order;
  };
  const auto all_of = [](const std::string& backend) {
    std::string order;
    for (const char* index : {"2", "3", "1", "0"}) order += backend + " device " + index + ';';
    return order;
  };
  CHECK(tried("") == all_of("cuda") + all_of("hip") + all_of("vulkan"));
  CHECK(tried("vulkan") == all_of("vulkan"));
  CHECK(tried("vulkan:1") == "vulkan device 1;");
}

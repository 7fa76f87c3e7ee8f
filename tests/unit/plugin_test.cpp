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
  CHECK(open_with("/absent:" + (test::prefix() / "lib/gantry-tests/stale").string(), "stale")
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
  std::filesystem::current_path(test::prefix() / "lib/gantry-tests/stale");
  for (const char* path : {"", ":", ".", "../stale"}) CHECK(open_with(path, "stale").says("names no backend"));
  std::filesystem::current_path(previous);
}

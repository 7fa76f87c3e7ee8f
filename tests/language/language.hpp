#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "tests/language/kernels/portable.hpp"
#include "tests/support/fixture.hpp"

namespace test {

using Longs = std::vector<Long>;

/// Runs the kernels of one file of tests/language/kernels.
struct Language : Fixture {
  /// Loads the file's bundle and calls `body`. A kernel that is refused for a feature which the device really lacks
  /// makes the test count as skipped, and the result false.
  bool test_with(const std::string& file, const std::function<void()>& body);
  /// The same, and on Vulkan once more with warps in the lockstep form.
  void test_each_warp_form(const std::string& file, const std::function<void()>& body);

  /// The kernel's first parameter points to a copy of `out`, which is returned. Each vector is uploaded.
  template <class Out, class... Arguments>
  std::vector<Out> run(const std::string& name, const gantry::LaunchConfig& config, const std::vector<Out>& out,
                       const Arguments&... arguments) const {
    auto result = stream.upload(out);
    const auto found = module.kernel<void(Out*, decltype(parameter_for(arguments))...)>(name);
    stream.launch(found, config, result, on_device(arguments)...);
    return stream.download(result);
  }

  /// Checks that the kernel turns zeros into `expected`.
  template <class Out, class... Arguments>
  void expect(const std::vector<Out>& expected, const std::string& name, const gantry::LaunchConfig& config,
              const Arguments&... arguments) const {
    const std::vector<Out> got = run(name, config, std::vector<Out>(expected.size()), arguments...);
    const std::size_t threads = std::size_t{config.grid.x} * config.block.x * config.block.y * config.block.z;
    INFO(name << " at line " << config.location.line());
    CHECK(differences(got, expected, std::max<std::size_t>(expected.size() / threads, 1)) == std::string());
  }

  gantry::Module module;

 private:
  template <class T>
  static const T* parameter_for(const std::vector<T>&);
  template <class T>
  static T parameter_for(const T&);

  template <class T>
  Buffer<T> on_device(const std::vector<T>& values) const {
    return stream.upload(values);
  }
  template <class T>
  static T on_device(const T& value) {
    return value;
  }

  /// The first few. All NaNs are the same, and the two zeros are not.
  template <class T>
  static std::string differences(const std::vector<T>& got, const std::vector<T>& expected, std::size_t columns) {
    std::ostringstream text;
    for (std::size_t i = 0, found = 0; i < got.size() && found < 8; ++i) {
      if constexpr (std::is_floating_point_v<T>) {
        if (std::isnan(expected[i]) ? std::isnan(got[i])
                                    : got[i] == expected[i] && std::signbit(got[i]) == std::signbit(expected[i]))
          continue;
      } else if (got[i] == expected[i]) {
        continue;
      }
      ++found;
      text << std::dec << "row " << i / columns << ", column " << i % columns << ": " << std::hex << std::showbase
           << std::hexfloat << +got[i] << ", not " << +expected[i] << '\n';
    }
    return text.str();
  }
};

template <class T, class... Values>
void append(std::vector<T>& to, Values... values) {
  (to.push_back(static_cast<T>(values)), ...);
}

inline Longs long_noise(std::size_t count, std::uint64_t seed = 1) {
  const Words halves = noise(2 * count, seed);
  Longs values;
  for (std::size_t i = 0; i < count; ++i) values.push_back(Long{halves[2 * i]} << 32U | halves[2 * i + 1]);
  return values;
}

}  // namespace test

#define LANGUAGE_TEST_IN(Class, method, file, name, tags) \
  namespace {                                             \
  struct Class : test::Language {                         \
    void body() const;                                    \
  };                                                      \
  }                                                       \
  TEST_CASE_METHOD(Class, name, tags) {                   \
    method(file, [this] { body(); });                     \
  }                                                       \
  void Class::body() const

/// The body runs in a class derived from `test::Language`, whose `module` is the bundle of `file`.cu.
#define LANGUAGE_TEST(file, name) \
  LANGUAGE_TEST_IN(INTERNAL_CATCH_UNIQUE_NAME(Test), test_with, file, name, "[language][" file "]")
#define WARP_TEST(file, name) \
  LANGUAGE_TEST_IN(INTERNAL_CATCH_UNIQUE_NAME(Test), test_each_warp_form, file, name, "[language][" file "]")

#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gantry/gantry.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/gate.hpp"
#include "tests/support/kernels.hpp"

/// A test of the device that `--backend` names. The body runs in a class derived from `test::Fixture`.
#define DEVICE_TEST(name, tags) TEST_CASE_METHOD(test::Fixture, name, tags)

namespace test {

using enum gantry::ErrorCode;
using gantry::Buffer;
using gantry::Feature;
using gantry::ModuleFormat;
using gantry::Stream;
using gantry::StreamRef;

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// Starts each test with empty pools. Fails it if memory is left in use, or anything was logged and not taken, which
/// covers every message of Vulkan's validation layer.
struct Fixture {
  Fixture();
  Fixture(const Fixture&) = delete;
  Fixture& operator=(const Fixture&) = delete;
  virtual ~Fixture();

  template <class Signature>
  gantry::Kernel<Signature> kernel(const std::string& name) const {
    return load_kernel<Signature>(device, name);
  }

  /// Runs the rest of the test once for each of `versions_of` the kernel. A test may call it once.
  Version each_version(const std::string& name) const;

  /// Whether the test must be skipped. If so, checks that `use` is refused with the name of what is lacking.
  bool lacks(Feature feature, const std::function<void()>& use) const;
  bool lacks(ModuleFormat format, const std::function<void()>& use) const;

  /// A scenario of tests/scenarios, in a process of its own, on the device under test.
  Outcome scenario(const std::string& name, Variables variables = {}) const;

  /// The same device behind the plugin of tests/faults, which makes it a second device as far as the core can tell.
  gantry::Device wrapped_device() const;
  /// The same once more, as a peer of that one.
  gantry::Device wrapped_twin() const;

  gantry::Device device;
  Stream stream;
};

/// Whether its code comes from NVIDIA's compilers: on CUDA, and on HIP's NVIDIA platform.
inline bool runs_nvidias_code(gantry::Device device) { return device.properties().architecture.starts_with("sm_"); }
/// Whether it comes from hiprtc.
inline bool runs_amds_code(gantry::Device device) { return device.properties().architecture.starts_with("gfx"); }

/// What has been logged since the last call.
std::vector<std::string> take_log();

/// For large ranges, which Catch2 would print whole. The index of the first difference, or -1.
template <class One, class Other>
long long first_difference(const One& one, const Other& other) {
  std::size_t i = 0;
  while (i < one.size() && i < other.size() && one[i] == other[i]) ++i;
  return i == one.size() && i == other.size() ? -1 : static_cast<long long>(i);
}

}  // namespace test

#define CHECK_SAME(...) CHECK(test::first_difference(__VA_ARGS__) == -1)

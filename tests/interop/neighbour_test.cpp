// The CUDA runtime, Thrust and cuBLAS on Gantry's buffers and streams.

#include "tests/interop/neighbour.hpp"

#include <algorithm>

#include "tests/interop/raw_cuda.hpp"

using namespace test;

#define NEIGHBOUR(name) reinterpret_cast<decltype(&(name))>(find(#name))

namespace {

constexpr int side = 64;
constexpr int count = side * side;

void* find(const char* name) {
  void* const library = dlopen((prefix() / "lib/gantry-tests/neighbour.so").c_str(), RTLD_NOW);
  if (library == nullptr) FAIL(dlerror());
  return dlsym(library, name);
}

/// Small whole numbers, so that every sum is exact.
std::vector<float> matrix(std::uint64_t seed) {
  std::vector<float> values;
  for (const std::uint32_t word : noise(count, seed)) values.push_back(static_cast<float>(word % 4));
  return values;
}

std::vector<float> on_cpu(std::vector<float> left, const std::vector<float>& right) {
  for (std::size_t i = 0; i < left.size(); ++i) left[i] = (left[i] + 2 * right[i] + 1) * (left[i] + 2 * right[i] + 1);
  std::vector<float> product(count);
  for (std::size_t i = 0; i < product.size(); ++i) {
    for (std::size_t k = 0; k < side; ++k) product[i] += left[k * side + i % side] * right[i / side * side + k];
    product[i] += 3 * right[i];
  }
  return product;
}

}  // namespace

TEST_CASE_METHOD(Neighbour, "a <<<>>> kernel, Thrust and cuBLAS work between Gantry's kernels, and in its graphs",
                 "[interop][cuda]") {
  if (lacks_cuda()) return;
  const auto saxpy = kernel<Saxpy>("saxpy");
  auto left = stream.upload(matrix(1));
  const auto right = stream.upload(matrix(2));
  auto product = stream.allocate<float>(count);
  const auto body = [&](StreamRef on) {
    CUstream handle = gantry::cuda::native_handle(on);
    on.launch(saxpy, gantry::cover(count), count, 2, right, left);
    REQUIRE(NEIGHBOUR(neighbour_increment)(handle, left.data(), count));
    REQUIRE(NEIGHBOUR(neighbour_square)(handle, left.data(), count));
    REQUIRE(NEIGHBOUR(neighbour_multiply)(handle, left.data(), right.data(), product.data(), side));
    on.launch(saxpy, gantry::cover(count), count, 3, right, product);
  };
  body(stream);
  CHECK_SAME(stream.download(product), on_cpu(matrix(1), matrix(2)));

  const gantry::Graph graph = stream.capture(body);
  CHECK(graph.nodes().size() >= 5);
  const gantry::GraphExec executable = graph.instantiate();
  for (const std::uint64_t seed : {3U, 4U}) {
    stream.copy(matrix(seed), left);
    stream.launch(executable);
    CHECK_SAME(stream.download(product), on_cpu(matrix(seed), matrix(2)));
  }
  std::vector<float> sorted = on_cpu(matrix(4), matrix(2));
  std::ranges::sort(sorted);
  REQUIRE(NEIGHBOUR(neighbour_sort)(gantry::cuda::native_handle(stream), product.data(), count));
  CHECK_SAME(stream.download(product), sorted);
}

TEST_CASE_METHOD(Neighbour, "the runtime's module can be borrowed, but not adopted", "[interop][cuda]") {
  if (lacks_cuda()) return;
  CUmodule module = NEIGHBOUR(neighbour_module)();
  refused(invalid_argument, [&] { gantry::cuda::adopt_module(device, module); }, "runtime");
  auto values = stream.upload(std::vector{1.0F});
  stream.launch(gantry::cuda::borrow_module(device, module).kernel<void(float*, int)>("increment"), {}, values, 1);
  device.reclaim();
  REQUIRE(NEIGHBOUR(neighbour_increment)(gantry::cuda::native_handle(stream), values.data(), 1));
  CHECK(stream.read(values) == 3);
}

// Gantry beside a program's own calls to the CUDA driver.

#include <thread>
#include <utility>

#include "tests/interop/raw_cuda.hpp"

using namespace test;
using gantry::cuda::borrow_stream;

namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  RAW(cuCtxGetCurrent)(&context);
  return context;
}

/// A delay on a raw stream that Gantry knows nothing of.
void delay(CUstream stream) {
  REQUIRE_RAW(
      cuLaunchHostFunc, stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(300)); }, nullptr);
}

bool uses_everything(gantry::Device device) {
  const Stream stream = device.create_stream();
  const auto blend = load_kernel<Blend>(device, "blend");
  auto to = stream.allocate<std::uint32_t>(1);
  const auto from = device.upload(Words{5});
  const gantry::Event event = device.create_event();
  stream.fill(to, 0);
  launch_blend(stream, blend, to, from, 0);
  stream.launch(device.capture([&](StreamRef captured) { launch_blend(captured, blend, to, from, 0); }).instantiate());
  stream.record(event);
  event.synchronize();
  device.synchronize();
  device.trim();
  return stream.read(to) == 170;
}

}  // namespace

#define CUDA_TEST(name) TEST_CASE_METHOD(Neighbour, name, "[cuda]")

CUDA_TEST("the caller's current context is left as it was, be it none or another") {
  if (lacks_cuda()) return;
  CUcontext other = create_raw_context();
  CUstream of_other = nullptr;
  REQUIRE_RAW(cuStreamCreate, &of_other, CU_STREAM_NON_BLOCKING);
  refused(invalid_argument, [&] { borrow_stream(device, of_other); }, "this device's context");
  REQUIRE_RAW(cuCtxPopCurrent, &other);

  for (CUcontext context : {other, CUcontext{}, primary}) {
    REQUIRE_RAW(cuCtxSetCurrent, context);
    CHECK(uses_everything(device));
    CHECK(current_context() == context);
  }
  REQUIRE_RAW(cuCtxDestroy, other);
}

CUDA_TEST("memory that other code has pinned may be overwritten as soon as a copy from it returns") {
  if (lacks_cuda()) return;
  const Words words = noise(mebibyte / sizeof(std::uint32_t));
  void* memory = nullptr;
  REQUIRE_RAW(cuMemHostAlloc, &memory, mebibyte, 0);
  const std::span source(static_cast<std::uint32_t*>(memory), words.size());
  auto buffer = device.allocate<std::uint32_t>(words.size());
  for (int round = 0; round < 10; ++round) {
    std::ranges::copy(words, source.begin());
    stream.synchronize();
    stream.copy(source, buffer);
    source.back() = ~source.back();
    CHECK_SAME(stream.download(buffer), words);
  }
  REQUIRE_RAW(cuMemFreeHost, memory);
}

CUDA_TEST("a thread that drops the last owner gains no context") {
  if (lacks_cuda()) return;
  auto buffer = stream.upload(noise(10));
  Stream borrowed = borrow_stream(device, raw);
  CUcontext after = primary;
  std::jthread([&] {
    buffer = {};
    borrowed = {};
    after = current_context();
  }).join();
  CHECK(after == nullptr);
  CHECK(device.pool_statistics().used_bytes == 0);
}

CUDA_TEST("a stream does not wait for the legacy stream") {
  if (lacks_cuda()) return;
  unsigned flags = 0;
  REQUIRE_RAW(cuStreamGetFlags, gantry::cuda::native_handle(stream), &flags);
  CHECK(flags == CU_STREAM_NON_BLOCKING);
  int priority = 0;
  const Stream urgent = device.create_stream({.priority = -2});
  REQUIRE_RAW(cuStreamGetPriority, gantry::cuda::native_handle(urgent), &priority);
  CHECK(priority == urgent.priority());
}

CUDA_TEST("work on a borrowed stream is in order with its owner's, and the handle survives") {
  if (lacks_cuda()) return;
  CUstream handle = GENERATE(true, false) ? raw : nullptr;
  const auto blend = kernel<Blend>("blend");
  const auto from = device.upload(Words{5});
  CUdeviceptr foreign = 0;
  REQUIRE_RAW(cuMemAlloc, &foreign, 4);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const gantry::View<std::uint32_t> view(device, reinterpret_cast<std::uint32_t*>(foreign), 1);
  delay(handle);
  REQUIRE_RAW(cuMemsetD32Async, foreign, 2, 1, handle);
  {
    REQUIRE_RAW(cuCtxSetCurrent, nullptr);
    const Stream borrowed = borrow_stream(device, handle);
    CHECK(gantry::cuda::native_handle(borrowed) == handle);
    CHECK(borrowed.priority() == (handle == raw ? -1 : 0));
    launch_blend(borrowed, blend, view, from, 0);
    CHECK(borrowed.read(view) == 71);
  }
  device.synchronize();
  REQUIRE_RAW(cuCtxSetCurrent, primary);
  REQUIRE_RAW(cuStreamQuery, handle);
  REQUIRE_RAW(cuMemFree, foreign);
}

CUDA_TEST("a buffer is protected from other code's work on a stream that Gantry knows") {
  if (lacks_cuda()) return;
  const Words values = noise(1000);
  auto buffer = device.upload(values);
  auto copy = device.allocate<std::uint32_t>(values.size());
  const bool lent = GENERATE(true, false);
  const bool wrapper_goes_first = GENERATE(true, false);
  Stream known = lent ? device.create_stream() : borrow_stream(device, raw);
  CUstream handle = gantry::cuda::native_handle(known);
  known.synchronize();

  delay(handle);
  REQUIRE_RAW(cuMemcpyDtoDAsync, address(copy.data()), address(buffer.data()), 4000, handle);
  if (wrapper_goes_first) known = {};
  buffer = {};
  known = {};
  // Gantry must not touch a borrowed handle any more.
  REQUIRE_RAW(cuStreamDestroy, std::exchange(raw, nullptr));
  for (int i = 0; i < 3; ++i) {
    auto scribbled = stream.allocate<std::uint32_t>(values.size());
    stream.fill(scribbled, 0);
    stream.synchronize();
  }
  device.synchronize();
  CHECK_SAME(stream.download(copy), values);
  CHECK(device.pool_statistics().pending_bytes == 0);
}

CUDA_TEST("a borrowed stream's wrapper may be destroyed in a callback") {
  if (lacks_cuda()) return;
  auto buffer = device.allocate<int>(1000);
  auto borrowed = std::make_shared<Stream>(borrow_stream(device, raw));
  Gate gate(*borrowed);
  borrowed->add_callback([borrowed] {});
  borrowed->fill(buffer, 1);
  borrowed.reset();
  CHECK(gate.open());
  REQUIRE_RAW(cuStreamSynchronize, raw);
  CHECK(stream.read(buffer) == 1);
  buffer = {};
  CHECK(device.pool_statistics().pending_bytes == 4096);
  device.synchronize();
  CHECK(device.pool_statistics().pending_bytes == 0);
}

CUDA_TEST("launching, allocating and destroying leave the caller's own capture valid") {
  if (lacks_cuda()) return;
  const auto blend = kernel<Blend>("blend");
  const auto from = device.upload(Words{5});
  auto old = device.allocate<std::byte>(64 * mebibyte);
  auto old_kernel = kernel<Saxpy>("saxpy");
  Buffer<std::uint32_t> to;
  Stream borrowed = GENERATE(true, false) ? borrow_stream(device, raw) : Stream();

  REQUIRE_RAW(cuStreamBeginCapture, raw, CU_STREAM_CAPTURE_MODE_GLOBAL);
  if (!borrowed) borrowed = borrow_stream(device, raw);
  old = {};
  old_kernel = {};
  to = borrowed.allocate<std::uint32_t>(8 * mebibyte);
  borrowed.fill(to.subspan(0, 1), 2);
  launch_blend(borrowed, blend, to.subspan(0, 1), from, 0);
  refused(capture_failed, [&] { borrowed.synchronize(); });
  refused(capture_failed, [&] { borrowed.copy(Words{1}, to.subspan(0, 1)); }, "pageable");
  refused(capture_failed, [&] { borrowed.add_callback([] {}); }, "callback");
  device.trim();
  borrowed = {};
  CUgraph graph = nullptr;
  REQUIRE_RAW(cuStreamEndCapture, raw, &graph);

  CUgraphExec executable = nullptr;
  REQUIRE_RAW(cuGraphInstantiateWithFlags, &executable, graph, 0);
  REQUIRE_RAW(cuGraphLaunch, executable, raw);
  REQUIRE_RAW(cuStreamSynchronize, raw);
  CHECK(stream.read(to) == 71);
  REQUIRE_RAW(cuGraphExecDestroy, executable);
  REQUIRE_RAW(cuGraphDestroy, graph);
}

CUDA_TEST("waiting for the device covers streams that Gantry does not know") {
  if (lacks_cuda()) return;
  delay(raw);
  device.synchronize();
  REQUIRE_RAW(cuStreamQuery, raw);
}

CUDA_TEST("waiting for the device covers earlier work on a lent stream that is capturing") {
  if (lacks_cuda()) return;
  auto flag = device.allocate_pinned<std::uint32_t>(1);
  flag[0] = 0;
  delay(gantry::cuda::native_handle(stream));
  stream.copy(stream.upload(Words{1}), flag);
  stream.capture([&](StreamRef) {
    std::jthread([&] { device.synchronize(); }).join();
    CHECK(flag[0] == 1);
  });
}

CUDA_TEST("an older driver than NVRTC works, and a function that it lacks turns off one feature") {
  if (lacks_cuda()) return;
  Dl_info driver{};
  REQUIRE(dladdr(reinterpret_cast<void*>(RAW(cuInit)), &driver) != 0);
  const auto without = [&](const char* function) {
    return scenario(
        "features",
        {in_front("old-driver"), {"GANTRY_TEST_DRIVER", driver.dli_fname}, {"GANTRY_TEST_HIDDEN", function}});
  };
  CHECK(without("").says("right; PTX refused; lacks:\n"));
  CHECK(without("cuMemMap").says("right; PTX refused; lacks: virtual_memory\n"));
  CHECK(without("cuLaunchCooperativeKernel").says("right; PTX refused; lacks: cooperative_launch\n"));
  CHECK(without("cuStreamBeginCaptureToGraph").says("right; PTX refused; lacks: capture_into_graph\n"));
  CHECK(without("cuTexObjectCreate").says("right; PTX refused; lacks: address_mode_per_axis mipmaps textures\n"));
  CHECK(without("cuImportExternalSemaphore").says("right; PTX refused; lacks: external_semaphores\n"));
  CHECK(without("cuLogsRegisterCallback").says("right; PTX refused; lacks:\n"));
  const Outcome unreflective = without("cuKernelGetParamInfo");
  CHECK((unreflective.says("right; PTX refused; lacks: kernel_reflection\n") && unreflective.says("is not checked")));
  CHECK(without("cuLibraryLoadData").says("libcuda.so.1 lacks cuLibraryLoadData"));
}

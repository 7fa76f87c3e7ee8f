// What only CUDA has: other code's contexts, its libraries' modules, and its explanations.

#include <future>

#include "tests/interop/raw_cuda.hpp"

using namespace test;
using gantry::Context;
using namespace gantry::cuda;

#define CUDA_TEST(name) TEST_CASE_METHOD(Neighbour, name, "[interop][cuda]")

namespace {

bool adds_rightly(gantry::Device device) {
  const Stream stream = device.create_stream();
  auto to = stream.upload(Words{2});
  launch_blend(stream, load_kernel<Blend>(device, "blend"), to, stream.upload(Words{5}).view(), 0);
  return stream.read(to) == 71;
}

bool is_allocated(const void* pointer) {
  CUcontext owner = nullptr;
  return RAW(cuPointerGetAttribute)(static_cast<void*>(&owner), CU_POINTER_ATTRIBUTE_CONTEXT, address(pointer)) ==
         CUDA_SUCCESS;
}

}  // namespace

CUDA_TEST("a borrowed context outlives its wrapper and Gantry's objects, and an adopted one does not") {
  if (lacks_cuda()) return;
  CUcontext handle = create_raw_context();
  CUdeviceptr theirs = 0;
  REQUIRE_RAW(cuMemAlloc, &theirs, 4);
  refused(invalid_state, [&] { gantry::current_device("cuda"); }, "borrow_context");
  Context context = borrow_context(handle);
  CHECK((gantry::current_device("cuda") == context.device() && gantry::cuda::current_context() == handle));
  REQUIRE_RAW(cuCtxPopCurrent, &handle);
  CHECK((native_handle(context.device()) == handle && adds_rightly(context.device())));
  refused(invalid_argument, [&] { adopt_context(handle); }, "already");

  const auto ours = context.device().allocate<int>(1, {.pooled = false});
  bool has_run = false;
  context.device().defer([&] { has_run = true; }, {.blocking = true});
  context = {};
  CHECK((has_run && !is_allocated(ours.data()) && is_allocated(std::bit_cast<void*>(theirs))));
  CHECK(adds_rightly(adopt_context(handle).device()));
  CHECK_FALSE(is_allocated(std::bit_cast<void*>(theirs)));
}

CUDA_TEST("a context that Gantry has borrowed from itself ends with it") {
  if (lacks_cuda()) return;
  Context context = gantry::create_context(device.id());
  const Context alias = borrow_context(native_handle(context.device()));
  const auto buffer = alias.device().upload(noise(10));
  context.destroy();
  refused(invalid_state, [&] { alias.device().synchronize(); }, "destroyed");
}

CUDA_TEST("a primary or a green context can be borrowed, but not adopted") {
  if (lacks_cuda()) return;
  CHECK(native_handle(device) == primary);
  CHECK(adds_rightly(borrow_context(primary).device()));
  refused(invalid_argument, [&] { adopt_context(primary); }, "primary");
  refused(invalid_argument, [&] { borrow_context(nullptr); }, "null");

  CUdevResource all{};
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext handle = nullptr;
  REQUIRE_RAW(cuDeviceGetDevResource, ordinal, &all, CU_DEV_RESOURCE_TYPE_SM);
  REQUIRE_RAW(cuDevResourceGenerateDesc, &description, &all, 1);
  REQUIRE_RAW(cuGreenCtxCreate, &green, description, ordinal, CU_GREEN_CTX_DEFAULT_STREAM);
  REQUIRE_RAW(cuCtxFromGreenCtx, &handle, green);
  refused(invalid_argument, [&] { adopt_context(handle); }, "green");
  CHECK(adds_rightly(borrow_context(handle).device()));
  REQUIRE_RAW(cuGreenCtxDestroy, green);
}

CUDA_TEST("a clean-up runs in its own context, and leaves the thread's as it was") {
  if (lacks_cuda()) return;
  const Context context = gantry::create_context(device.id());
  CUcontext within = nullptr;
  context.device().defer([&] { RAW(cuCtxGetCurrent)(&within); }, {.blocking = GENERATE(true, false)});
  context.device().reclaim();
  CHECK((within == native_handle(context.device()) && gantry::cuda::current_context() == primary));
}

CUDA_TEST("a library's module, or another context's, cannot be adopted") {
  if (lacks_cuda()) return;
  const gantry::Module own = device.load_module(data("kernels.gantry"));
  refused(invalid_argument, [&] { adopt_module(device, native_handle(own)); }, "library");
  CHECK(borrow_module(device, native_handle(own)).kernels() == own.kernels());

  const Context other = gantry::create_context(device.id());
  CUmodule module = nullptr;
  REQUIRE_RAW(cuModuleLoad, &module, data("formats.fatbin").c_str());
  refused(invalid_argument, [&] { adopt_module(other.device(), module); }, "context");
  REQUIRE_RAW(cuModuleUnload, module);
}

CUDA_TEST("an adopted graph is destroyed with its wrapper, and a borrowed one is not") {
  if (lacks_cuda()) return;
  CUgraph graph = nullptr;
  CUuserObject object = nullptr;
  std::promise<void> destroyed;
  const auto tell = [](void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); };
  REQUIRE_RAW(cuGraphCreate, &graph, 0);
  REQUIRE_RAW(cuUserObjectCreate, &object, &destroyed, tell, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  REQUIRE_RAW(cuGraphRetainUserObject, graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
  const std::future<void> gone = destroyed.get_future();
  borrow_graph(device, graph);
  device.reclaim();
  CHECK(gone.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
  adopt_graph(device, graph);
  device.reclaim();
  REQUIRE(gone.wait_for(std::chrono::seconds(15)) == std::future_status::ready);
}

CUDA_TEST("arrays, physical memory and address ranges give their handles") {
  if (lacks_cuda()) return;
  const gantry::TextureArray array = device.allocate_array({.format = {}, .extent = {16, 8}, .levels = 2});
  CUDA_ARRAY3D_DESCRIPTOR description{};
  REQUIRE_RAW(cuArray3DGetDescriptor, &description, native_handle(array, 1));
  CHECK((description.Width == 8 && description.Height == 4));
  refused(invalid_argument, [&] { native_handle(array, 2); }, "level");

  const gantry::AddressRange range = device.reserve_addresses(1);
  const gantry::PhysicalMemory memory = device.allocate_physical(1);
  range.map(0, memory);
  CUmemGenericAllocationHandle behind = 0;
  REQUIRE_RAW(cuMemRetainAllocationHandle, &behind, std::bit_cast<void*>(native_handle(range)));
  CHECK(behind == native_handle(memory));
  REQUIRE_RAW(cuMemRelease, behind);
}

CUDA_TEST("an error carries the driver's explanation of that failure, and of no earlier one") {
  if (lacks_cuda()) return;
  const bool explains = gantry::versions("cuda").driver >= gantry::Version{12, 9};
  CUdeviceptr pointer = 0;
  const gantry::Error error = make_error(RAW(cuMemAlloc)(&pointer, 0));
  CHECK((error.code() == invalid_argument && error.native().name == "CUDA_ERROR_INVALID_VALUE"));
  CHECK((error.log().find("0 byte") != std::string::npos) == explains);
  CHECK(make_error(CUDA_ERROR_INVALID_VALUE).log().empty());

  const Context other = gantry::create_context(device.id());
  const gantry::Event own = device.create_event();
  const gantry::Event misplaced = borrow_event(other.device(), native_handle(own));
  const auto record = [&] { other.device().create_stream().record(misplaced); };
  CHECK((refused(invalid_argument, record).log().find("context") != std::string::npos) == explains);
  CHECK(make_error(-5).native().code == -5);
}

CUDA_TEST("a reset by other code is noticed by the next open, and at exit") {
  if (lacks_cuda()) return;
  const Outcome outcome = scenario("foreign_reset");
  CHECK(outcome.status == 0);
  CHECK(outcome.output == "inactive, invalid_state, another device, right\n");
}

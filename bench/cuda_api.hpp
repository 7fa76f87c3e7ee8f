#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <stdexcept>
#include <string>
#include <tuple>

// cuda.h renames many functions to their current versions, so the name is expanded before it is quoted.
#define BENCH_QUOTE(name) #name
// NOLINTNEXTLINE(bugprone-macro-parentheses): `own` is declared here.
#define BENCH_CALL(own, name) decltype(&(name)) own = find<decltype(&(name))>(BENCH_QUOTE(name))

namespace bench {

/// CUDA's driver, for `RawDriver`. It is opened at run time, so that the benchmark starts without it.
class CudaApi {
 public:
  using Pointer = CUdeviceptr;
  using Stream = CUstream;
  using Event = CUevent;
  using Module = CUmodule;
  using Function = CUfunction;
  using Graph = CUgraph;
  using Executable = CUgraphExec;
  using Pool = CUmemoryPool;
  static constexpr unsigned non_blocking = CU_STREAM_NON_BLOCKING;
  static constexpr unsigned without_timing = CU_EVENT_DISABLE_TIMING;
  static constexpr auto release_threshold = CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
  static constexpr auto thread_local_capture = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;

  explicit CudaApi(int ordinal) {
    check(start_(0));
    check(retain_(&context_, ordinal));
  }

  template <class Result>
  static void check(Result result) {
    if (result != Result{}) [[unlikely]]
      throw std::runtime_error("a raw CUDA call failed with " + std::to_string(result));
  }

  void enter() const noexcept { std::ignore = set_current_(context_); }
  void leave() const noexcept { std::ignore = set_current_(nullptr); }

  BENCH_CALL(create_stream, cuStreamCreate);
  BENCH_CALL(destroy_stream, cuStreamDestroy);
  BENCH_CALL(synchronize, cuStreamSynchronize);
  BENCH_CALL(create_event, cuEventCreate);
  BENCH_CALL(destroy_event, cuEventDestroy);
  BENCH_CALL(record, cuEventRecord);
  BENCH_CALL(synchronize_event, cuEventSynchronize);
  BENCH_CALL(load_module, cuModuleLoadData);
  BENCH_CALL(unload_module, cuModuleUnload);
  BENCH_CALL(find_function, cuModuleGetFunction);
  BENCH_CALL(launch, cuLaunchKernel);
  BENCH_CALL(allocate, cuMemAlloc);
  BENCH_CALL(free, cuMemFree);
  BENCH_CALL(allocate_pinned, cuMemHostAlloc);
  BENCH_CALL(free_pinned, cuMemFreeHost);
  BENCH_CALL(allocate_in_order, cuMemAllocAsync);
  BENCH_CALL(free_in_order, cuMemFreeAsync);
  BENCH_CALL(default_pool, cuDeviceGetDefaultMemPool);
  BENCH_CALL(set_pool_attribute, cuMemPoolSetAttribute);
  BENCH_CALL(fill, cuMemsetD8Async);
  BENCH_CALL(copy_up, cuMemcpyHtoDAsync);
  BENCH_CALL(copy_down, cuMemcpyDtoHAsync);
  BENCH_CALL(begin_capture, cuStreamBeginCapture);
  BENCH_CALL(end_capture, cuStreamEndCapture);
  BENCH_CALL(instantiate, cuGraphInstantiateWithFlags);
  BENCH_CALL(destroy_graph, cuGraphDestroy);
  BENCH_CALL(launch_graph, cuGraphLaunch);
  BENCH_CALL(destroy_executable, cuGraphExecDestroy);

 private:
  template <class Call>
  static Call find(const char* symbol) {
    static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
    void* address = driver != nullptr ? dlsym(driver, symbol) : nullptr;
    if (address == nullptr) throw std::runtime_error(std::string("the CUDA driver lacks ") + symbol);
    return reinterpret_cast<Call>(address);
  }

  BENCH_CALL(start_, cuInit);
  BENCH_CALL(retain_, cuDevicePrimaryCtxRetain);
  BENCH_CALL(set_current_, cuCtxSetCurrent);
  CUcontext context_ = nullptr;
};

}  // namespace bench

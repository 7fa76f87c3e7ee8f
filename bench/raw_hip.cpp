// A module of its own, so that the benchmark starts without HIP. Its calls bind to a runtime that is open already.

#include <hip/hip_runtime_api.h>

#include <stdexcept>
#include <string>

#include "bench/raw_driver.hpp"
#include "bench/raw_first_result.hpp"

namespace bench {
namespace {

class HipApi {
 public:
  using Pointer = void*;
  using Stream = hipStream_t;
  using Event = hipEvent_t;
  using Module = hipModule_t;
  using Function = hipFunction_t;
  using Graph = hipGraph_t;
  using Executable = hipGraphExec_t;
  using Pool = hipMemPool_t;
  static constexpr unsigned non_blocking = hipStreamNonBlocking;
  static constexpr unsigned without_timing = hipEventDisableTiming;
  static constexpr auto release_threshold = hipMemPoolAttrReleaseThreshold;
  static constexpr auto thread_local_capture = hipStreamCaptureModeThreadLocal;

  explicit HipApi(int ordinal) : ordinal_(ordinal) {}

  static void check(hipError_t result) {
    if (result != hipSuccess) [[unlikely]]
      throw std::runtime_error(std::string("a raw HIP call failed with ") + hipGetErrorName(result));
  }

  void enter() const noexcept { std::ignore = hipSetDevice(ordinal_); }
  void leave() const noexcept {}

  static constexpr auto create_stream = &hipStreamCreateWithFlags;
  static constexpr auto destroy_stream = &hipStreamDestroy;
  static constexpr auto synchronize = &hipStreamSynchronize;
  static constexpr auto create_event = &hipEventCreateWithFlags;
  static constexpr auto destroy_event = &hipEventDestroy;
  static constexpr auto record = &hipEventRecord;
  static constexpr auto synchronize_event = &hipEventSynchronize;
  static constexpr auto load_module = &hipModuleLoadData;
  static constexpr auto unload_module = &hipModuleUnload;
  static constexpr auto find_function = &hipModuleGetFunction;
  static constexpr auto launch = &hipModuleLaunchKernel;
  static constexpr auto free = &hipFree;
  static constexpr auto free_pinned = &hipHostFree;
  static constexpr auto free_in_order = &hipFreeAsync;
  static constexpr auto default_pool = &hipDeviceGetDefaultMemPool;
  static constexpr auto set_pool_attribute = &hipMemPoolSetAttribute;
  static constexpr auto fill = &hipMemsetAsync;
  static constexpr auto begin_capture = &hipStreamBeginCapture;
  static constexpr auto end_capture = &hipStreamEndCapture;
  static constexpr auto instantiate = &hipGraphInstantiateWithFlags;
  static constexpr auto destroy_graph = &hipGraphDestroy;
  static constexpr auto launch_graph = &hipGraphLaunch;
  static constexpr auto destroy_executable = &hipGraphExecDestroy;

  static hipError_t allocate(void** memory, std::size_t bytes) { return hipMalloc(memory, bytes); }
  static hipError_t allocate_pinned(void** memory, std::size_t bytes, unsigned flags) {
    return hipHostMalloc(memory, bytes, flags);
  }
  static hipError_t allocate_in_order(void** memory, std::size_t bytes, Stream stream) {
    return hipMallocAsync(memory, bytes, stream);
  }
  static hipError_t copy_up(void* to, const void* from, std::size_t bytes, Stream stream) {
    return hipMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream);
  }
  static hipError_t copy_down(void* to, const void* from, std::size_t bytes, Stream stream) {
    return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream);
  }
  static void upload(void* to, const void* from, std::size_t bytes) {
    check(hipMemcpy(to, from, bytes, hipMemcpyHostToDevice));
  }
  static void download(void* to, const void* from, std::size_t bytes) {
    check(hipMemcpy(to, from, bytes, hipMemcpyDeviceToHost));
  }

 private:
  int ordinal_;
};

}  // namespace
}  // namespace bench

bench::Subject* bench_make_raw_hip(int ordinal, const std::string& code) {
  return new bench::RawDriver<bench::HipApi>(ordinal, code);
}

std::uint32_t bench_first_result_on_hip(int ordinal, const std::string& code) {
  return bench::first_result_through<bench::HipApi>(ordinal, code);
}

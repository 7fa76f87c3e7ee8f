// A module of its own, so that the benchmark starts without HIP. Its calls bind to the runtime that the plugin opened.

#include <hip/hip_runtime_api.h>

#include <array>
#include <stdexcept>
#include <string>

#include "bench/subject.hpp"

namespace bench {
namespace {

void check(hipError_t result) {
  if (result != hipSuccess) [[unlikely]]
    throw std::runtime_error(std::string("a raw HIP call failed with ") + hipGetErrorName(result));
}

/// Written as a careful user would: the device stays current, the function is loaded, and the pool keeps its memory.
class RawHip final : public Subject {
 public:
  RawHip(int ordinal, std::span<const std::byte> code, std::size_t transfer_words) : code_(code.begin(), code.end()) {
    check(hipSetDevice(ordinal));
    check(hipStreamCreateWithFlags(&stream_, hipStreamNonBlocking));
    check(hipModuleLoadData(&module_, code_.data()));
    check(hipModuleGetFunction(&step_, module_, "step"));
    check(hipMalloc(&state_, step_threads * sizeof(std::uint32_t)));
    check(hipMalloc(&large_, transfer_words * sizeof(std::uint64_t)));
    hipMemPool_t pool = nullptr;
    std::uint64_t keep_all = UINT64_MAX;
    check(hipDeviceGetDefaultMemPool(&pool, ordinal));
    check(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &keep_all));
    hipGraph_t graph = nullptr;
    check(hipStreamBeginCapture(stream_, hipStreamCaptureModeThreadLocal));
    launch(graph_nodes);
    check(hipStreamEndCapture(stream_, &graph));
    check(hipGraphInstantiateWithFlags(&graph_, graph, 0));
    check(hipGraphDestroy(graph));
  }

  ~RawHip() override {
    static_cast<void>(hipGraphExecDestroy(graph_));
    static_cast<void>(hipFree(large_));
    static_cast<void>(hipFree(state_));
    static_cast<void>(hipModuleUnload(module_));
    static_cast<void>(hipStreamDestroy(stream_));
  }

  void launch(unsigned count) override {
    unsigned threads = step_threads;
    unsigned factor = step_factor;
    unsigned i = 0;
    std::array<void*, 4> arguments{static_cast<void*>(&state_), &threads, &factor, &i};
    for (; i < count; ++i)
      check(hipModuleLaunchKernel(step_, 1, 1, 1, step_threads, 1, 1, 0, stream_, arguments.data(), nullptr));
  }

  void replay(unsigned count) override {
    for (unsigned i = 0; i < count; ++i) check(hipGraphLaunch(graph_, stream_));
  }

  void wait() override { check(hipStreamSynchronize(stream_)); }

  std::vector<std::uint32_t> take_state() override {
    std::vector<std::uint32_t> state(step_threads);
    const std::size_t bytes = std::span(state).size_bytes();
    check(hipMemcpyAsync(state.data(), state_, bytes, hipMemcpyDeviceToHost, stream_));
    check(hipMemsetAsync(state_, 0, bytes, stream_));
    wait();
    return state;
  }

  void allocate_and_free(unsigned count, std::size_t bytes) override {
    for (unsigned i = 0; i < count; ++i) {
      void* memory = nullptr;
      check(hipMallocAsync(&memory, bytes, stream_));
      check(hipFreeAsync(memory, stream_));
    }
  }

  void upload(std::span<const std::uint64_t> from) override {
    check(hipMemcpy(large_, from.data(), from.size_bytes(), hipMemcpyHostToDevice));
    check(hipStreamSynchronize(nullptr));
  }

  void download(std::span<std::uint64_t> to) override {
    check(hipMemcpy(to.data(), large_, to.size_bytes(), hipMemcpyDeviceToHost));
  }

 private:
  std::vector<std::byte> code_;
  hipStream_t stream_ = nullptr;
  hipModule_t module_ = nullptr;
  hipFunction_t step_ = nullptr;
  hipGraphExec_t graph_ = nullptr;
  void* state_ = nullptr;
  void* large_ = nullptr;
};

}  // namespace
}  // namespace bench

bench::Subject* bench_make_raw_hip(int ordinal, std::span<const std::byte> code, std::size_t transfer_words) {
  return new bench::RawHip(ordinal, code, transfer_words);
}

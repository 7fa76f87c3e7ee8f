#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <array>
#include <bit>
#include <stdexcept>
#include <string>

#include "bench/subject.hpp"

// cuda.h renames many functions to their current versions, so the name is expanded before it is quoted.
#define BENCH_QUOTE(name) #name
#define BENCH_DRIVER(name) find<decltype(&(name))>(BENCH_QUOTE(name))

namespace bench {
namespace {

template <class Function>
Function find(const char* symbol) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* address = driver != nullptr ? dlsym(driver, symbol) : nullptr;
  if (address == nullptr) throw std::runtime_error(std::string("the CUDA driver lacks ") + symbol);
  return reinterpret_cast<Function>(address);
}

template <class Result>
void check(Result result) {
  if (result != Result{}) [[unlikely]]
    throw std::runtime_error("a raw CUDA call failed with " + std::to_string(result));
}

/// Written as a careful user would: the context stays current, the function is loaded, and the pool keeps its memory.
class RawCuda final : public Subject {
 public:
  RawCuda(int ordinal, std::size_t transfer_words) {
    check(cudaSetDevice(ordinal));
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    check(BENCH_DRIVER(cuModuleLoad)(&module_, (kernel_folder() / "step.fatbin").c_str()));
    check(BENCH_DRIVER(cuModuleGetFunction)(&step_, module_, "step"));
    check(cudaMalloc(&state_, step_threads * sizeof(std::uint32_t)));
    check(cudaMalloc(&large_, transfer_words * sizeof(std::uint64_t)));
    cudaMemPool_t pool = nullptr;
    std::uint64_t keep_all = UINT64_MAX;
    check(cudaDeviceGetDefaultMemPool(&pool, ordinal));
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
    launch(graph_nodes);
    check(cudaStreamEndCapture(stream_, &graph));
    check(cudaGraphInstantiateWithFlags(&graph_, graph, 0));
    check(cudaGraphDestroy(graph));
  }

  ~RawCuda() override {
    cudaGraphExecDestroy(graph_);
    cudaFree(large_);
    cudaFree(state_);
    unload_(module_);
    cudaStreamDestroy(stream_);
  }

  void launch(unsigned count) override {
    unsigned threads = step_threads;
    unsigned factor = step_factor;
    unsigned i = 0;
    std::array<void*, 4> arguments{static_cast<void*>(&state_), &threads, &factor, &i};
    for (; i < count; ++i) check(launch_(step_, 1, 1, 1, step_threads, 1, 1, 0, stream_, arguments.data(), nullptr));
  }

  void replay(unsigned count) override {
    for (unsigned i = 0; i < count; ++i) check(replay_(graph_, stream_));
  }

  void wait() override { check(synchronize_(stream_)); }

  std::vector<std::uint32_t> take_state() override {
    std::vector<std::uint32_t> state(step_threads);
    const std::size_t bytes = std::span(state).size_bytes();
    check(cudaMemcpyAsync(state.data(), state_, bytes, cudaMemcpyDeviceToHost, stream_));
    check(cudaMemsetAsync(state_, 0, bytes, stream_));
    wait();
    return state;
  }

  void allocate_and_free(unsigned count, std::size_t bytes) override {
    for (unsigned i = 0; i < count; ++i) {
      CUdeviceptr memory = 0;
      check(allocate_(&memory, bytes, stream_));
      check(free_(memory, stream_));
    }
  }

  void upload(std::span<const std::uint64_t> from) override {
    check(cudaMemcpy(large_, from.data(), from.size_bytes(), cudaMemcpyHostToDevice));
    check(cudaStreamSynchronize(nullptr));
  }

  void download(std::span<std::uint64_t> to) override {
    check(cudaMemcpy(to.data(), large_, to.size_bytes(), cudaMemcpyDeviceToHost));
  }

 private:
  decltype(&cuLaunchKernel) launch_ = BENCH_DRIVER(cuLaunchKernel);
  decltype(&cuGraphLaunch) replay_ = BENCH_DRIVER(cuGraphLaunch);
  decltype(&cuStreamSynchronize) synchronize_ = BENCH_DRIVER(cuStreamSynchronize);
  decltype(&cuMemAllocAsync) allocate_ = BENCH_DRIVER(cuMemAllocAsync);
  decltype(&cuMemFreeAsync) free_ = BENCH_DRIVER(cuMemFreeAsync);
  decltype(&cuModuleUnload) unload_ = BENCH_DRIVER(cuModuleUnload);
  CUstream stream_ = nullptr;
  CUmodule module_ = nullptr;
  CUfunction step_ = nullptr;
  CUgraphExec graph_ = nullptr;
  void* state_ = nullptr;
  void* large_ = nullptr;
};

}  // namespace

std::unique_ptr<Subject> through_raw_cuda(const gantry::Uuid& gpu, std::size_t transfer_words) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return nullptr;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal));
    if (std::bit_cast<gantry::Uuid>(properties.uuid) == gpu) return std::make_unique<RawCuda>(ordinal, transfer_words);
  }
  return nullptr;
}

}  // namespace bench

// usage: raw-first-result cuda ORDINAL CODE | hip ORDINAL CODE RUNTIME | vulkan ORDINAL

#include "bench/raw_first_result.hpp"

#include <cstdio>
#include <exception>
#include <vector>

#include "bench/raw_hip_module.hpp"
#ifdef BENCH_HAS_CUDA
#include "bench/cuda_api.hpp"
#endif
#ifdef BENCH_HAS_VULKAN
#include "bench/vulkan_chain.hpp"
#endif

namespace bench {
namespace {

std::uint32_t compute(const std::vector<std::string>& words) {
  const int ordinal = std::stoi(words.at(1));
#ifdef BENCH_HAS_CUDA
  if (words[0] == "cuda") return first_result_through<CudaApi>(ordinal, contents_of(words.at(2)));
#endif
#ifdef BENCH_HAS_VULKAN
  if (words[0] == "vulkan") {
    static VulkanDevice device(ordinal);
    return VulkanChain(device).first_result(first_result);
  }
#endif
  return find_in_raw_hip<decltype(bench_first_result_on_hip)>(words.at(3), "bench_first_result_on_hip")(
      ordinal, contents_of(words.at(2)));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  std::printf("%u\n", bench::compute({argv + 1, argv + argc}));
  return std::fflush(stdout);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

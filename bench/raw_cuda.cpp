#include <cuda_runtime_api.h>

#include <bit>

#include "bench/chevrons.hpp"
#include "bench/cuda_api.hpp"
#include "bench/files.hpp"
#include "bench/raw_driver.hpp"

namespace bench {

namespace {

struct Api : CudaApi {
  using CudaApi::CudaApi;

  static void upload(Pointer to, const void* from, std::size_t bytes) {
    check(cudaMemcpy(std::bit_cast<void*>(to), from, bytes, cudaMemcpyHostToDevice));
  }

  static void download(void* to, Pointer from, std::size_t bytes) {
    check(cudaMemcpy(to, std::bit_cast<void*>(from), bytes, cudaMemcpyDeviceToHost));
  }
};

class WithChevrons final : public RawDriver<Api> {
 public:
  using RawDriver::RawDriver;

  void launch(unsigned count) override { launch_with_chevrons(stream(), words(), count, false); }
  void launch_wide(unsigned count) override { launch_with_chevrons(stream(), words(), count, true); }

 private:
  unsigned* words() const noexcept { return std::bit_cast<unsigned*>(state()); }
};

}  // namespace

std::unique_ptr<Subject> through_raw_cuda(const gantry::Uuid& gpu, Launches launches) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return nullptr;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    Api::check(cudaGetDeviceProperties(&properties, ordinal));
    if (std::bit_cast<gantry::Uuid>(properties.uuid) != gpu) continue;
    const std::string code = contents_of(own_file("step.fatbin"));
    if (launches == Launches::with_chevrons) return std::make_unique<WithChevrons>(ordinal, code);
    return std::make_unique<RawDriver<Api>>(ordinal, code);
  }
  return nullptr;
}

}  // namespace bench

#include <gantry/cuda.hpp>
#include <gantry/hip.hpp>

#include "bench/burst.hpp"
#include "bench/compare.hpp"
#include "bench/groups.hpp"

namespace bench {

Results measure_borrowing(gantry::Device device) {
  if (device.backend() == "vulkan") return {};
  Bursts bursts(device);
  CUstream_st* const cudas = device.backend() == "cuda" ? gantry::cuda::native_handle(bursts.stream) : nullptr;
  ihipStream_t* const hips = cudas == nullptr ? gantry::hip::native_handle(bursts.stream) : nullptr;
  const auto borrow = [&](const auto& launch) {
    const gantry::Stream borrowed =
        cudas != nullptr ? gantry::cuda::borrow_stream(device, cudas) : gantry::hip::borrow_stream(device, hips);
    launch(borrowed);
  };
  return {compare(
      {"borrow a stream and launch", "the launch alone"}, 120, [&] { return bursts.time(borrow); },
      [&] { return bursts.time_plain(); })};
}

}  // namespace bench

#include "bench/borrowing.hpp"

#include <stdexcept>

#include <gantry/cuda.hpp>
#include <gantry/hip.hpp>

#include "bench/subject.hpp"

namespace bench {

Result measure_borrowing(gantry::Device device) {
  constexpr unsigned launches = 200;
  const gantry::Stream stream = device.create_stream();
  const auto step = device.load_module(kernel_folder() / "step.gantry").kernel<Step>("step");
  auto state = stream.upload(std::vector<std::uint32_t>(step_threads));
  CUstream_st* const cudas = device.backend() == "cuda" ? gantry::cuda::native_handle(stream) : nullptr;
  ihipStream_t* const hips = cudas == nullptr ? gantry::hip::native_handle(stream) : nullptr;
  std::uint32_t expected = 0;
  const auto burst = [&](bool borrows) {
    const Seconds time = time_of([&] {
      for (unsigned i = 0; i < launches; ++i) {
        const gantry::Stream borrowed = !borrows           ? gantry::Stream()
                                        : cudas != nullptr ? gantry::cuda::borrow_stream(device, cudas)
                                                           : gantry::hip::borrow_stream(device, hips);
        (borrows ? borrowed : stream).launch(step, {.block = step_threads}, state, step_threads, step_factor, i);
      }
    });
    for (unsigned i = 0; i < launches; ++i) expected = expected * step_factor + i;
    if (stream.read(state) != expected) throw std::runtime_error("launches on a borrowed stream gave a wrong result");
    return time / launches;
  };

  std::vector<Seconds> borrowing;
  std::vector<Seconds> plain;
  for (int round = 0; round < 201; ++round) {
    borrowing.push_back(burst(true));
    plain.push_back(burst(false));
  }
  return {device.id(), "borrow a stream and launch", median(borrowing), median(plain), "the launch alone"};
}

}  // namespace bench

#pragma once

#include <stdexcept>
#include <vector>

#include <gantry/gantry.hpp>

#include "bench/files.hpp"
#include "bench/step.hpp"
#include "bench/timing.hpp"

namespace bench {

/// Bursts of Gantry's launches, for timing what is put round each.
class Bursts {
 public:
  explicit Bursts(gantry::Device device)
      : stream(device.create_stream()),
        step_(device.load_module(module_file("step")).kernel<Step>("step")),
        state_(stream.upload(std::vector<std::uint32_t>(step_threads))) {}

  /// `around(launch)` must call `launch(on)` once, with `stream` or a wrapper of it. Gives the time for one.
  template <class Around>
  Seconds time(const Around& around) {
    const Seconds taken = time_of([&] {
      for (unsigned i = 0; i < launches_in_burst; ++i)
        around([&](gantry::StreamRef on) {
          on.launch(step_, {.block = step_threads}, state_, step_threads, step_factor, i);
        });
    });
    expected_ = after_steps(expected_, launches_in_burst);
    if (stream.read(state_) != expected_) throw std::runtime_error("a burst of launches gave a wrong result");
    return taken / launches_in_burst;
  }

  Seconds time_plain() {
    return time([this](const auto& launch) { launch(stream); });
  }

  const gantry::Stream stream;

 private:
  gantry::Kernel<Step> step_;
  gantry::Buffer<std::uint32_t> state_;
  std::uint32_t expected_ = 0;
};

}  // namespace bench

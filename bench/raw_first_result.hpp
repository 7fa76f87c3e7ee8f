#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "bench/step.hpp"

// The least that a program of each API does for one result. None frees anything, since the process then ends.
namespace bench {

/// What the one launch adds to a state of 0.
constexpr unsigned first_result = 42;

template <class Api>
std::uint32_t first_result_through(int ordinal, const std::string& code) {
  const Api api(ordinal);
  api.enter();
  typename Api::Module module = nullptr;
  typename Api::Function step = nullptr;
  typename Api::Pointer state{};
  std::array<std::uint32_t, step_threads> result{};
  std::array<unsigned, 3> numbers{step_threads, step_factor, first_result};
  std::array<void*, 4> arguments{static_cast<void*>(&state), numbers.data(), &numbers[1], &numbers[2]};
  Api::check(api.load_module(&module, code.data()));
  Api::check(api.find_function(&step, module, "step"));
  Api::check(api.allocate(&state, sizeof result));
  Api::check(api.fill(state, 0, sizeof result, nullptr));
  Api::check(api.launch(step, 1, 1, 1, step_threads, 1, 1, 0, nullptr, arguments.data(), nullptr));
  Api::check(api.copy_down(result.data(), state, sizeof result, nullptr));
  Api::check(api.synchronize(nullptr));
  return result.back();
}

}  // namespace bench

/// What the module of HIP's baselines exports.
extern "C" [[gnu::visibility("default")]] std::uint32_t bench_first_result_on_hip(int ordinal, const std::string& code);

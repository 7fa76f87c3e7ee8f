#pragma once

#include <cstddef>
#include <cstdint>

#include "base/arithmetic.hpp"

// Each is far above what real kernels need, and bounds the time and memory that any input can take.
namespace gantry::ptx::limits {

constexpr std::size_t text_bytes = 64 * mebibyte;
constexpr std::size_t symbol_bytes = 64 * kibibyte;
/// Of braces, parentheses and operators, and of calls.
constexpr std::size_t nesting = 128;
/// Of one kernel, with its calls inlined.
constexpr std::size_t instructions = 500'000;
/// What those become.
constexpr std::size_t operations = 8'000'000;
constexpr std::size_t blocks = 2'000'000;
/// lavapipe ignores constructs nested deeper than 80, and a loop may take a selection with it.
constexpr std::size_t loop_depth = 32;
constexpr std::uint64_t variable_bytes = std::uint64_t{1} << 40U;
constexpr std::uint64_t initialized_bytes = 256 * mebibyte;
constexpr std::uint64_t parameter_bytes = 32 * kibibyte;
constexpr std::uint64_t shared_bytes = 16 * mebibyte;
/// For each thread, as on CUDA.
constexpr std::uint64_t local_bytes = 512 * kibibyte;

}  // namespace gantry::ptx::limits

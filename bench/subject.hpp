#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include <gantry/gantry.hpp>

namespace bench {

using Step = void(std::uint32_t*, unsigned, unsigned, unsigned);

/// Threads in a launch, and words of state that it changes.
constexpr unsigned step_threads = 32;
constexpr unsigned step_factor = 1664525;

constexpr unsigned graph_nodes = 1000;

/// One way of driving a device: Gantry, or a raw API. Each loop is inside, so that no side pays for this interface.
class Replayer {
 public:
  Replayer() = default;
  Replayer(const Replayer&) = delete;
  Replayer& operator=(const Replayer&) = delete;
  virtual ~Replayer() = default;

  /// Enqueues, so many times, a recording of what `Subject::launch(graph_nodes)` does.
  virtual void replay(unsigned count) = 0;
  virtual void wait() = 0;
  /// Reads the state, sets it to 0, and waits.
  virtual std::vector<std::uint32_t> take_state() = 0;
};

class Subject : public Replayer {
 public:
  /// Enqueues `state = state * step_factor + i` for each i below `count`, with 4 arguments.
  virtual void launch(unsigned count) = 0;
  virtual void allocate_and_free(unsigned count, std::size_t bytes) = 0;
  /// Between pageable memory and a buffer of the size that the subject was made with. Both wait.
  virtual void upload(std::span<const std::uint64_t> from) = 0;
  virtual void download(std::span<std::uint64_t> to) = 0;
};

inline std::filesystem::path kernel_folder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path() / "../share/gantry/bench";
}

std::unique_ptr<Subject> through_gantry(gantry::Device device, std::size_t transfer_words);

/// The CUDA driver API, and `cudaMemcpy`, on the same GPU. Null if CUDA does not drive it.
std::unique_ptr<Subject> through_raw_cuda(const gantry::Uuid& gpu, std::size_t transfer_words);

/// A device of its own on the same GPU.
std::unique_ptr<Replayer> through_raw_vulkan(const gantry::Uuid& gpu);

/// HIP's own calls, on a device of the HIP backend.
std::unique_ptr<Subject> through_raw_hip(gantry::Device device, std::size_t transfer_words);

}  // namespace bench

/// What the module behind `through_raw_hip` exports. The caller owns the result.
extern "C" GANTRY_API bench::Subject* bench_make_raw_hip(int ordinal, std::span<const std::byte> code,
                                                         std::size_t transfer_words);

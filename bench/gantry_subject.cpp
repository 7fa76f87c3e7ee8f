#include "bench/subject.hpp"

namespace bench {
namespace {

/// On CUDA, the very machine code that the raw side launches.
const char* step_file(gantry::Device device) {
  return device.supports(gantry::ModuleFormat::fatbin) ? "step.fatbin" : "step.gantry";
}

class GantrySubject final : public Subject {
 public:
  GantrySubject(gantry::Device device, std::size_t transfer_words)
      : stream_(device.create_stream()),
        step_(device.load_module(kernel_folder() / step_file(device)).kernel<Step>("step")),
        state_(device.upload(std::vector<std::uint32_t>(step_threads))),
        large_(device.allocate<std::uint64_t>(transfer_words)),
        graph_(stream_.capture([this](gantry::StreamRef /*stream*/) { launch(graph_nodes); }).instantiate()) {}

  void launch(unsigned count) override {
    for (unsigned i = 0; i < count; ++i)
      stream_.launch(step_, {.grid = 1, .block = step_threads}, state_, step_threads, step_factor, i);
  }

  void replay(unsigned count) override {
    for (unsigned i = 0; i < count; ++i) stream_.launch(graph_);
  }

  void wait() override { stream_.synchronize(); }

  std::vector<std::uint32_t> take_state() override {
    std::vector<std::uint32_t> state = stream_.download(state_);
    stream_.fill(state_, 0);
    wait();
    return state;
  }

  void allocate_and_free(unsigned count, std::size_t bytes) override {
    for (unsigned i = 0; i < count; ++i) stream_.allocate<std::byte>(bytes);
  }

  void upload(std::span<const std::uint64_t> from) override {
    stream_.copy(from, large_);
    wait();
  }

  void download(std::span<std::uint64_t> to) override { stream_.copy(large_, to); }

 private:
  gantry::Stream stream_;
  gantry::Kernel<Step> step_;
  gantry::Buffer<std::uint32_t> state_;
  gantry::Buffer<std::uint64_t> large_;
  gantry::GraphExec graph_;
};

}  // namespace

std::unique_ptr<Subject> through_gantry(gantry::Device device, std::size_t transfer_words) {
  return std::make_unique<GantrySubject>(device, transfer_words);
}

}  // namespace bench

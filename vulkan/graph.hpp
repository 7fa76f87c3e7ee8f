#pragma once

#include <deque>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "backends/contract/stream.hpp"
#include "vulkan/recorder.hpp"
#include "vulkan/scheduler.hpp"

namespace gantry::vulkan {

using Node = std::variant<Dispatch, Transfer, Filling, backend::HostCall>;

/// Command buffers recorded once, with the host callbacks between them.
class Executable final : public backend::Executable {
 public:
  Executable(const Context& context, Allocator& allocator, std::span<const Node> nodes);

  std::span<const Step> steps() const noexcept { return steps_; }

  /// The end of its latest launch, which the next must wait for. The core serialises launches.
  SharedPoint latest_launch;

 private:
  CommandPool pool_;
  Recorder recorder_;
  std::vector<Step> steps_;
};

class Graph final : public backend::Graph {
 public:
  Graph(const Context& context, Allocator& allocator) : context_(context), allocator_(allocator) {}

  void add(Node node);

  Status instantiate(std::unique_ptr<backend::Executable>& executable) noexcept override {
    return guarded([&] { executable = std::make_unique<Executable>(context_, allocator_, nodes_); });
  }

 private:
  const Context& context_;
  Allocator& allocator_;
  std::vector<Node> nodes_;
  /// What the dispatches point to.
  std::deque<std::vector<std::byte>> spills_;
};

}  // namespace gantry::vulkan

#pragma once

#include <memory>

#include "backends/contract/stream.hpp"
#include "backends/driver/calls.hpp"

namespace gantry::driver {

template <class Vendor>
class Executable final : public backend::Executable {
 public:
  Executable(typename Vendor::Context context, typename Vendor::Graph graph) : context_(context) {
    const Housekeeping<Vendor> scope(context_);
    check<Vendor>(Vendor::api.graph_instantiate(&handle_, graph, 0), "instantiating a graph");
  }

  ~Executable() override {
    const Housekeeping<Vendor> scope(context_);
    Vendor::api.graph_exec_destroy(handle_);
  }

  typename Vendor::GraphExec handle() const noexcept { return handle_; }

 private:
  typename Vendor::Context context_;
  typename Vendor::GraphExec handle_{};
};

template <class Vendor>
class Graph final : public backend::Graph {
 public:
  /// Ends the stream's capture.
  Graph(typename Vendor::Context context, typename Vendor::Stream stream) : context_(context) {
    const typename Vendor::Scope scope(context_);
    check<Vendor>(Vendor::api.stream_end_capture(stream, &handle_), "ending a capture");
  }

  ~Graph() override {
    const Housekeeping<Vendor> scope(context_);
    Vendor::api.graph_destroy(handle_);
  }

  Status instantiate(std::unique_ptr<backend::Executable>& executable) noexcept override {
    return guarded([&] { executable = std::make_unique<Executable<Vendor>>(context_, handle_); });
  }

 private:
  typename Vendor::Context context_;
  typename Vendor::Graph handle_{};
};

}  // namespace gantry::driver

#include "bench/updating.hpp"

#include <stdexcept>

#include "bench/subject.hpp"

namespace bench {

std::vector<Result> measure_updating(gantry::Device device) {
  const gantry::Stream stream = device.create_stream();
  const auto step = device.load_module(kernel_folder() / "step.gantry").kernel<Step>("step");
  auto state = stream.allocate<std::uint32_t>(step_threads);
  std::vector<unsigned> added(graph_nodes);
  const auto launch = [&](gantry::StreamRef on, unsigned value) {
    on.launch(step, {.block = step_threads}, state, step_threads, step_factor, value);
  };
  const gantry::Graph graph = device.capture([&](gantry::StreamRef on) {
    for (const unsigned value : added) launch(on, value);
  });
  const std::vector<gantry::GraphNode> nodes = graph.nodes();
  gantry::GraphExec updated = graph.instantiate({.expects_updates = true});

  std::vector<Seconds> updates;
  std::vector<Seconds> instantiations;
  std::vector<Seconds> firsts;
  for (unsigned round = 1; round <= 31; ++round) {
    const unsigned node = round * 613 % graph_nodes;
    added[node] = round;
    const auto update = [&](gantry::GraphExec& executable) {
      executable.update(nodes[node], [&](gantry::StreamRef on) { launch(on, round); });
      stream.upload(executable);
    };
    gantry::GraphExec fresh;
    updates.push_back(time_of([&] { update(updated); }));
    instantiations.push_back(time_of([&] { stream.upload(fresh = graph.instantiate()); }));
    firsts.push_back(time_of([&] { update(fresh); }));
    fresh = {};

    stream.fill(state, 0);
    stream.launch(updated);
    std::uint32_t expected = 0;
    for (const unsigned value : added) expected = expected * step_factor + value;
    if (stream.read(state) != expected) throw std::runtime_error("an updated graph gave a wrong result");
  }
  const Seconds baseline = median(instantiations);
  return {{device.id(), "update 1 node of 1,000", median(updates), baseline, "instantiating again", 1.0 / 20},
          {device.id(), "a first update, unexpected", median(firsts), baseline, "instantiating again"}};
}

}  // namespace bench

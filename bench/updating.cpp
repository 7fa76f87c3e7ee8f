#include "bench/updating.hpp"

#include <stdexcept>

#include "bench/subject.hpp"

namespace bench {

Result measure_updating(gantry::Device device) {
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
  gantry::GraphExec updated = graph.instantiate();

  std::vector<Seconds> updates;
  std::vector<Seconds> instantiations;
  for (unsigned round = 1; round <= 31; ++round) {
    const unsigned node = round * 613 % graph_nodes;
    updates.push_back(time_of([&] {
      updated.update(nodes[node], [&](gantry::StreamRef on) { launch(on, added[node] = round); });
      stream.upload(updated);
    }));
    gantry::GraphExec fresh;
    instantiations.push_back(time_of([&] { stream.upload(fresh = graph.instantiate()); }));
    fresh = {};

    stream.fill(state, 0);
    stream.launch(updated);
    std::uint32_t expected = 0;
    for (const unsigned value : added) expected = expected * step_factor + value;
    if (stream.read(state) != expected) throw std::runtime_error("an updated graph gave a wrong result");
  }
  return {device.id(), "update 1 node of 1,000", median(updates), median(instantiations), "instantiating again",
          1.0 / 20};
}

}  // namespace bench

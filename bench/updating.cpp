#include <stdexcept>

#include "bench/compare.hpp"
#include "bench/files.hpp"
#include "bench/groups.hpp"
#include "bench/step.hpp"

namespace bench {

Results measure_updating(gantry::Device device) {
  const gantry::Stream stream = device.create_stream();
  const auto step = device.load_module(module_file("step")).kernel<Step>("step");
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

  unsigned round = 0;
  const auto update = [&](gantry::GraphExec& executable, std::vector<unsigned>& values) {
    const unsigned node = ++round * 613 % graph_nodes;
    values[node] = round;
    const Seconds time = time_of([&] {
      executable.update(nodes[node], [&](gantry::StreamRef on) { launch(on, round); });
      stream.upload(executable);
    });
    stream.fill(state, 0);
    stream.launch(executable);
    std::uint32_t expected = 0;
    for (const unsigned value : values) expected = expected * step_factor + value;
    if (stream.read(state) != expected) throw std::runtime_error("an updated graph gave a wrong result");
    return time;
  };
  const auto update_new = [&] {
    gantry::GraphExec fresh = graph.instantiate();
    stream.upload(fresh);
    std::vector<unsigned> values(graph_nodes);
    return update(fresh, values);
  };
  const auto instantiate = [&] {
    gantry::GraphExec fresh;
    const Seconds time = time_of([&] { stream.upload(fresh = graph.instantiate()); });
    fresh = {};
    // Destroys it, which would otherwise be part of the next round.
    stream.synchronize();
    return time;
  };
  const int rounds = rounds_on(device, 18);
  return {compare(
              {"update 1 node of 1,000", "instantiating again", 1.0 / 20}, rounds,
              [&] { return update(updated, added); }, instantiate),
          compare({"a first update, unexpected", "instantiating again"}, rounds, update_new, instantiate)};
}

}  // namespace bench

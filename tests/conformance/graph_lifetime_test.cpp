// An executable is destroyed by whichever thread next reclaims, while NVIDIA's driver ties it to its graph with no
// lock.

#include <array>
#include <future>

#include "tests/conformance/graphs.hpp"

using namespace test;

TEST_CASE_METHOD(Graphs, "threads make and drop executables, of one graph and of their own",
                 "[graph][graph-lifetime]") {
  constexpr std::size_t rounds = 1500;
  constexpr std::size_t period = 100;
  const gantry::Graph common = graph_of({1});
  std::array<std::future<void>, 4> threads;
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (std::size_t round = 0; round < rounds; ++round) {
        for (const gantry::GraphExec& executable : {common.instantiate(), graph_of({1}).instantiate()}) {
          if (round % period == 0) stream.launch(executable);
        }
      }
    });
  }
  for (auto& thread : threads) CHECK_NOTHROW(thread.get());
  check_after_steps(2 * threads.size() * rounds / period);
}

TEST_CASE_METHOD(Graphs, "an executable may end during a capture into its graph", "[graph][graph-lifetime]") {
  if (lacks(Feature::capture_into_graph, [&] { graph_of({1}).capture({}, [](StreamRef) {}); })) return;
  gantry::Graph graph = graph_of({1});
  gantry::GraphExec earlier = graph.instantiate();
  device.synchronize();
  graph.capture(graph.nodes(), [&](StreamRef on) {
    earlier = {};
    std::async(std::launch::async, [&] { device.trim(); }).get();
    enqueue_step(on, 2);
  });
  stream.launch(graph.instantiate());
  check_after({1, 2});
}

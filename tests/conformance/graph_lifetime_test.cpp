// An executable is destroyed by whichever thread next reclaims, while NVIDIA's driver ties it to its graph with no
// lock.

#include <array>
#include <future>

#include "tests/conformance/graphs.hpp"
#include "tests/interop/raw_driver.hpp"

using namespace test;

namespace {

struct GraphLifetimes : Graphs {
  /// Makes and drops executables on several threads, by `one` and `other` in turn, and launches some of them.
  template <class One, class Other>
  void churn(const One& one, const Other& other) {
    constexpr std::size_t rounds = 1500;
    constexpr std::size_t period = 100;
    std::array<std::future<void>, 4> threads;
    for (auto& thread : threads) {
      thread = std::async(std::launch::async, [&] {
        for (std::size_t round = 0; round < rounds; ++round) {
          for (const gantry::GraphExec& executable : {one(), other()}) {
            if (round % period == 0) stream.launch(executable);
          }
        }
      });
    }
    for (auto& thread : threads) CHECK_NOTHROW(thread.get());
    check_after_steps(2 * threads.size() * rounds / period);
  }

  bool lacks_wrappers() const {
    return lacks(Feature::native_objects, [&] { gantry::cuda::borrow_graph(device, nullptr); });
  }
  bool lacks_capture_into() {
    return lacks(Feature::capture_into_graph, [&] { graph_of({1}).capture({}, [](StreamRef) {}); });
  }
};

}  // namespace

#define LIFETIME_TEST(name) TEST_CASE_METHOD(GraphLifetimes, name, "[graph][graph-lifetime]")

LIFETIME_TEST("threads make and drop executables, of one graph and of their own") {
  const gantry::Graph common = graph_of({1});
  churn([&] { return common.instantiate(); }, [&] { return graph_of({1}).instantiate(); });
}

LIFETIME_TEST("an executable may end during a capture into its graph") {
  if (lacks_capture_into()) return;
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

LIFETIME_TEST("threads make and drop executables through several wrappers of one graph") {
  if (lacks_wrappers()) return;
  const gantry::Graph owner = graph_of({1});
  const AnyHandle handle = HANDLE_OF(owner);
  churn([&] { return owner.instantiate(); }, [&] { return OF_VENDOR(borrow_graph, device, handle).instantiate(); });
  device.synchronize();
}

LIFETIME_TEST("a capture into a graph holds off the other wrappers of it") {
  if (lacks_wrappers() || lacks_capture_into()) return;
  gantry::Graph owner = graph_of({1});
  const gantry::Graph wrapper = OF_VENDOR(borrow_graph, device, HANDLE_OF(owner));
  gantry::GraphExec earlier = wrapper.instantiate();
  device.synchronize();
  owner.capture(owner.nodes(), [&](StreamRef on) {
    refused(capture_failed, [&] { wrapper.instantiate(); }, "during a capture");
    earlier = {};
    std::async(std::launch::async, [&] { device.trim(); }).get();
    enqueue_step(on, 2);
  });
  stream.launch(wrapper.instantiate());
  check_after({1, 2});
  device.synchronize();
}

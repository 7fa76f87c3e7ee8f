// Graphs that are built capture by capture, and what they tell of their nodes.

#include <algorithm>
#include <random>
#include <stdexcept>

#include "tests/conformance/graphs.hpp"

using namespace test;
using gantry::Graph;
using gantry::GraphNode;
using gantry::NodeKind;
using Nodes = std::vector<GraphNode>;

namespace {

/// Mostly a launch.
NodeKind kind_for(std::uint32_t salt, bool has_input) {
  if (!has_input) return NodeKind::fill;
  return static_cast<NodeKind>(salt % 16 < 10 ? 0 : salt % 4);
}

struct Building : Graphs {
  bool lacks_building() {
    return lacks(Feature::capture_into_graph, [&] { graph.capture({}, [](StreamRef) {}); });
  }

  Nodes add_step(const Nodes& after, std::uint32_t salt) {
    return graph.capture(after, [&](StreamRef on) { enqueue_step(on, salt); });
  }

  void check_dependencies(const GraphNode& of, const Nodes& given) const {
    const Nodes found = graph.dependencies(of);
    for (const GraphNode& node : found) CHECK(std::ranges::count(given, node) != 0);
    for (const GraphNode& node : given) CHECK(std::ranges::count(found, node) == 1);
  }

  Graph graph = device.create_graph();
};

}  // namespace

#define BUILDING_TEST(name) TEST_CASE_METHOD(Building, name, "[graph]")

BUILDING_TEST("any dependency graph can be built, and each node sees all that it depends on") {
  if (lacks_building()) return;
  CHECK(graph.nodes().empty());
  constexpr std::size_t size = 120;
  const int seed = GENERATE(1, 2);
  std::mt19937 random(static_cast<unsigned>(seed));
  auto cells = device.upload(Words(size * count));
  const auto cell = [&](std::size_t i) { return cells.subspan(i * count, count); };
  std::vector<Words> model(size, Words(count));
  std::vector<std::function<void()>> on_cpu;
  Nodes nodes;
  int callbacks = 0;
  for (std::size_t i = 0; i < size; ++i) {
    // It reads what the first of those wrote, if any; the rest only have to come first.
    std::vector<std::size_t> before(i == 0 ? 0 : random() % 4);
    for (std::size_t& one : before) one = i - 1 - random() % std::min<std::size_t>(i, seed == 1 ? 8 : size);
    Nodes after;
    std::ranges::transform(before, std::back_inserter(after), [&](std::size_t one) { return nodes[one]; });
    const auto salt = static_cast<std::uint32_t>(random());
    const auto kind = kind_for(salt, !before.empty());
    const Nodes added = graph.capture(after, [&](StreamRef on) {
      if (kind == NodeKind::launch) launch_blend(on, blend, cell(i), cell(before[0]), salt);
      if (kind == NodeKind::copy) on.copy(cell(before[0]), cell(i));
      if (kind == NodeKind::fill) on.fill(cell(i), salt);
      if (kind == NodeKind::callback) on.add_callback([&] { ++std::atomic_ref(callbacks); });
    });
    on_cpu.emplace_back([&, i, before, salt, kind] {
      if (kind == NodeKind::launch) blend_on_cpu(model[i], model[before[0]], salt);
      if (kind == NodeKind::copy) model[i] = model[before[0]];
      if (kind == NodeKind::fill) model[i].assign(count, salt);
      if (kind == NodeKind::callback) --callbacks;
    });
    REQUIRE((added.size() == 1 && added[0].kind() == kind));
    check_dependencies(added[0], after);
    nodes.push_back(added[0]);
  }
  const Nodes listed = graph.nodes();
  CHECK(listed == nodes);

  const gantry::GraphExec executable = graph.instantiate();
  for (int round = 0; round < 3; ++round) stream.launch(executable);
  stream.synchronize();
  for (int round = 0; round < 3; ++round) std::ranges::for_each(on_cpu, [](const auto& step) { step(); });
  for (std::size_t i = 0; i < size; ++i) CHECK_SAME(stream.download(cell(i)), model[i]);
  CHECK(callbacks == 0);
}

BUILDING_TEST("a capture into a graph gives the leaves of its work, and leaves earlier executables as they are") {
  if (lacks_building()) return;
  const Nodes first = add_step({}, 1);
  const gantry::GraphExec early = graph.instantiate();
  CHECK(graph.capture(first, [](StreamRef) {}) == first);

  const Stream side = device.create_stream();
  const gantry::Event event = device.create_event();
  auto spare = device.allocate<int>(2);
  const auto fork_and_join = [&](bool both_work) {
    return graph.capture(stream, first, [&](StreamRef on) {
      on.record(event);
      side.wait(event);
      side.fill(spare.subspan(0, 1), 1);
      if (both_work) on.fill(spare.subspan(1, 1), 2);
      side.record(event);
      on.wait(event);
    });
  };
  const Nodes two = fork_and_join(true);
  CHECK(two.size() == 2);
  add_step(two, 2);
  stream.launch(early);
  stream.launch(graph.instantiate());
  check_after({1, 1, 2});
  CHECK(stream.download(spare) == std::vector{1, 2});
  CHECK(fork_and_join(false).size() == 1);
}

BUILDING_TEST("a graph whose capture failed refuses further use, but one whose capture never began does not") {
  if (lacks_building()) return;
  const Nodes first = add_step({}, 1);
  refused(invalid_argument, [&] { add_step(graph_of({1}).nodes(), 2); }, "another graph");
  refused(invalid_argument, [&] { add_step({GraphNode()}, 2); }, "empty");
  refused(invalid_argument, [&] { graph.capture(wrapped_device().create_stream(), {}, [](StreamRef) {}); }, "belongs");
  stream.capture([&](StreamRef on) { refused(capture_failed, [&] { graph.capture(on, {}, [](StreamRef) {}); }); });
  gantry::GraphExec earlier = graph.instantiate();

  const std::vector<std::function<void()>> uses{
      [&] { graph.instantiate(); },
      [&] { graph.nodes(); },
      [&] { graph.dependencies(first[0]); },
      [&] { graph.to_graphviz(); },
      [&] { add_step({}, 3); },
      [&] { earlier.update(graph); },
      [&] { earlier.update(first[0], [&](StreamRef on) { enqueue_step(on); }); }};
  const auto failing = [&](StreamRef on) {
    enqueue_step(on, 2);
    graph.retain(source);
    for (const auto& use : uses) refused(capture_failed, use, "during a capture into it");
    on.synchronize();
  };
  refused(capture_failed, [&] { graph.capture(first, failing); }, "capturing");
  for (const auto& use : uses) refused(capture_failed, use, "has failed");
  stream.launch(earlier);
  check_after({1});

  auto doomed = std::make_unique<Graph>(device.create_graph());
  CHECK(doomed->capture({}, [&](StreamRef on) { enqueue_step(on), doomed.reset(); }).size() == 1);
}

GRAPH_TEST("a graph lists its nodes, and draws them for Graphviz") {
  const Graph graph = device.capture([&](StreamRef on) {
    on.fill(total, 0);
    on.launch(blend, {.grid = 3, .block = 64}, total, source, 1U, 0U);
    on.copy(total.subspan(0, 5), source.subspan(0, 5));
    on.prefetch(total);
    on.add_callback([] {});
  });
  const Nodes nodes = graph.nodes();
  std::vector<NodeKind> kinds;
  for (const GraphNode& node : nodes) kinds.push_back(node.kind());
  REQUIRE(kinds == std::vector{NodeKind::fill, NodeKind::launch, NodeKind::copy, NodeKind::callback});
  CHECK((nodes == graph.nodes() && nodes[0] != nodes[1] && nodes[0] && !GraphNode()));
  CHECK(graph.dependencies(nodes[0]).empty());
  CHECK(graph.to_graphviz() == R"(digraph {
  node [shape=box];
  n0 [label="fill\n12000 bytes"];
  n1 [label="blend\ngrid 3x1x1, block 64x1x1"];
  n0 -> n1;
  n2 [label="copy\n20 bytes"];
  n1 -> n2;
  n3 [label="callback"];
  n2 -> n3;
}
)");
}

#include <array>
#include <stdexcept>

#include "tests/conformance/graphs.hpp"

using namespace test;
using gantry::Graph;
using gantry::GraphExec;
using gantry::GraphLoop;

GRAPH_TEST("an uploaded graph has not run, and any options leave the result as it is") {
  const Graph graph = graph_of({1, 2});
  const GraphExec step =
      graph.instantiate({.node_priorities = GENERATE(false, true), .free_on_launch = GENERATE(false, true)});
  stream.upload(step);
  check_after({});
  stream.launch(step);
  check_after({1, 2});
  stream.capture([&](StreamRef on) { refused(capture_failed, [&] { on.upload(step); }, "uploading"); });
}

GRAPH_TEST("an update takes every node from a graph of the same shape, and earlier launches keep theirs") {
  const auto saxpy = kernel<Saxpy>("saxpy");
  auto words = device.upload(Words(8));
  auto floats = device.upload(std::vector{1.0F, 2.0F});
  std::vector<int> called;
  const auto version = [&](unsigned n) {
    return device.capture([&](StreamRef on) {
      on.fill(words.subspan(n, 1), 10 + n);
      on.copy(Words(n, 20 + n), words.subspan(2 + n, n));
      if (n == 1) enqueue_step(on, 7);
      if (n == 2) on.launch(saxpy, {.block = 2}, 1, 3.0F, floats.subspan(1), floats);
      on.add_callback([&called, n] { called.push_back(static_cast<int>(n)); });
    });
  };
  GraphExec step = version(1).instantiate();
  Gate gate(stream);
  stream.launch(step);
  step.update(version(2));
  stream.launch(step);
  CHECK(step.try_update(version(1)));
  stream.launch(step);
  CHECK(gate.open());
  check_after({7, 7});
  CHECK(stream.download(words) == Words{0, 11, 12, 21, 22, 22, 0, 0});
  CHECK(stream.read(floats) == 7.0F);
  CHECK(called == std::vector{1, 2, 1});
}

GRAPH_TEST("an update from a graph of another shape is refused, and changes nothing") {
  GraphExec step = graph_of({1, 2}).instantiate();
  const Stream side = device.create_stream();
  const gantry::Event event = device.create_event();
  const std::array others{graph_of({3}), graph_of({3, 4, 5}), device.create_graph(), device.capture([&](StreamRef on) {
                            enqueue_step(on, 3);
                            on.fill(total, 0);
                          }),
                          device.capture([&](StreamRef on) {
                            on.record(event);
                            side.wait(event);
                            enqueue_step(on, 3);
                            enqueue_step(side, 4);
                            side.record(event);
                            on.wait(event);
                          })};
  for (const Graph& other : others) {
    refused(graph_mismatch, [&] { step.update(other); }, "another shape", "instantiate again");
    CHECK_FALSE(step.try_update(other));
  }
  refused(invalid_argument, [&] { static_cast<void>(step.try_update(Graph())); }, "empty");
  refused(invalid_argument, [&] { step.update(wrapped_device().create_graph()); }, "belongs");
  stream.launch(step);
  check_after({1, 2});
}

GRAPH_TEST("one launch, copy or fill is updated by capturing its replacement") {
  auto words = device.upload(Words{1, 2, 3, 4, 5, 6});
  Graph graph = device.capture([&](StreamRef on) {
    on.fill(words.subspan(0, 1), 1000);
    enqueue_step(on, 1);
    on.copy(words.subspan(0, 1), words.subspan(3, 1));
  });
  const auto nodes = graph.nodes();
  GraphExec step = graph.instantiate();
  const GraphExec untouched = graph.instantiate();
  graph = {};
  device.trim();
  step.update(nodes[0], [&](StreamRef on) { on.fill(words.subspan(1, 2), 2000); });
  step.update(nodes[1], [&](StreamRef on) { on.launch(blend, {.grid = 50, .block = 64}, total, source, 3000U, 2U); });
  step.update(nodes[2], [&](StreamRef on) { on.copy(words.subspan(0, 2), words.subspan(4, 2)); });
  stream.launch(step);
  CHECK(stream.download(words) == Words{1, 2000, 2000, 4, 1, 2000});
  stream.launch(untouched);
  CHECK(stream.download(words) == Words{1000, 2000, 2000, 1000, 1, 2000});
  check_after({2, 1});
}

GRAPH_TEST("updates of nodes all over a long graph are safe while earlier launches are pending") {
  Words salts = noise(100);
  const Graph graph = graph_of(salts);
  const auto nodes = graph.nodes();
  GraphExec step = graph.instantiate({.expects_updates = GENERATE(false, true)});
  Words run;
  const Stream other = device.create_stream();
  for (std::uint32_t round = 0; round < 100; ++round) {
    (round % 3 == 0 ? other : stream).launch(step);
    run.insert(run.end(), salts.begin(), salts.end());
    if (round == 20) step.update(graph_of(salts = noise(100, 2)));
    // At first nodes all over, then one again and again, then none for long, and then one more.
    if (round >= 60 && round != 97) continue;
    for (const std::size_t at : {round < 25 ? round * 37 % 100 : 50U, 50U})
      step.update(nodes[at], [&](StreamRef on) { enqueue_step(on, salts[at] = round); });
    if (round % 4 == 0) stream.upload(step);
  }
  other.synchronize();
  check_after(run);
}

GRAPH_TEST("an update may make a launch far larger") {
  const Graph graph = graph_of({1, 2, 3});
  GraphExec step = graph.instantiate();
  stream.launch(step);
  step.update(graph.nodes()[0],
              [&](StreamRef on) { on.launch(blend, gantry::cover(1U << 26U), total, source, 3000U, 4U); });
  stream.launch(step);
  check_after({1, 2, 3, 4, 2, 3});
}

GRAPH_TEST("a node's replacement must be one operation of its kind") {
  Graph graph = device.capture([&](StreamRef on) {
    enqueue_step(on, 1);
    on.add_callback([] {});
    on.copy(source.subspan(0, 4), source.subspan(4, 4));
    on.copy(Words(noise(8)), source.subspan(0, 8));
  });
  const auto nodes = graph.nodes();
  GraphExec step = graph.instantiate();
  const auto one = [&](StreamRef on) { enqueue_step(on, 2); };
  const auto two = [&](StreamRef on) { one(on), one(on); };
  const auto rows = [&](StreamRef on) { on.copy(pitched(source, {2, 2}, {16}), total.subspan(0, 4)); };
  refused(graph_mismatch, [&] { step.update(nodes[0], two); }, "2 nodes");
  refused(graph_mismatch, [&] { step.update(nodes[0], [](StreamRef) {}); }, "0 nodes");
  refused(graph_mismatch, [&] { step.update(nodes[2], one); }, "own kind");
  refused(graph_mismatch, [&] { step.update(nodes[2], rows); }, "pitched");
  refused(invalid_argument, [&] { step.update(nodes[1], one); }, "whole graph");
  refused(invalid_argument, [&] { step.update(graph_of({1}).nodes()[0], one); }, "another graph");
  CHECK_THROWS_AS(step.update(nodes[0], [](StreamRef) { throw std::domain_error("own"); }), std::domain_error);
  if (device.supports(Feature::capture_into_graph))
    refused(graph_mismatch, [&] { step.update(graph.capture({}, one)[0], one); });
  if (device.supports(Feature::cluster_launch)) {
    const auto clustered = [&](StreamRef on) { on.launch(blend, {.grid = 2, .cluster = 2}, total, source, 1U, 1U); };
    refused(graph_mismatch, [&] { step.update(nodes[0], clustered); }, "cluster");
    refused(graph_mismatch, [&] { graph_of({1}).instantiate().update(device.capture(clustered)); }, "cluster");
  }
  stream.launch(step);
  check_after({1});
}

GRAPH_TEST("an update keeps what the new work uses, and lets the old go once earlier launches are done") {
  const bool whole = GENERATE(true, false);
  const std::size_t at_rest = device.pool_statistics().used_bytes;
  const auto held = [&] {
    const gantry::PoolStatistics now = device.pool_statistics();
    return (now.used_bytes + now.pending_bytes - at_rest) / mebibyte;
  };
  const auto reading = [&](std::size_t mebibytes) {
    auto buffer = device.allocate<std::uint32_t>(mebibytes * mebibyte / 4);
    device.copy(source, buffer.subspan(0, count));
    return [this, buffer = std::move(buffer)](StreamRef on) {
      launch_blend(on, blend, total, buffer.subspan(0, count), 1);
    };
  };
  Graph graph = device.capture(reading(1));
  const gantry::GraphNode node = graph.nodes()[0];
  GraphExec step = graph.instantiate();
  graph = {};
  {
    const auto replacement = reading(2);
    Gate gate(stream);
    stream.launch(step);
    whole ? step.update(device.capture(replacement)) : step.update(node, replacement);
    device.create_event().synchronize();
    CHECK(held() == 3);
    CHECK(gate.open());
  }
  device.synchronize();
  device.trim();
  CHECK(held() == 2);
  stream.launch(step);
  check_after_steps(2);
  step = {};
  device.synchronize();
  CHECK(held() == 0);
}

GRAPH_TEST("a loop's graph is updated while its shape holds, made anew when that changes, and left out if need be") {
  using enum GraphLoop::Outcome;
  GraphLoop loop;
  Words salts;
  std::vector<GraphLoop::Outcome> outcomes;
  for (std::uint32_t turn = 0; turn < 7; ++turn) {
    salts.insert(salts.end(), turn < 2 ? 1 : 2, turn);
    outcomes.push_back(loop.run(stream, [&](StreamRef on) {
      const auto uploaded = on.upload(noise(count));
      launch_blend(on, blend, total, uploaded, turn);
      if (turn == 4) on.synchronize();
      if (turn >= 2) enqueue_step(on, turn);
    }));
    if (turn == 5) loop = GraphLoop(std::move(loop));
  }
  CHECK(outcomes == std::vector{instantiated, updated, instantiated, updated, ran_directly, updated, updated});
  check_after(salts);
  device.synchronize();
  CHECK(device.pool_statistics().used_bytes == std::size_t{3} * 12288);
}

GRAPH_TEST("a loop's graph is ordered against the streams that it forks to, and its events stand for it") {
  const Stream side = device.create_stream();
  const gantry::Event event = device.create_event();
  GraphLoop loop;
  const auto forked = [&](StreamRef on) {
    on.record(event);
    side.wait(event);
    enqueue_step(side, 2);
    side.record(event);
    on.wait(event);
  };
  loop.run(stream, forked);
  event.synchronize();
  Gate earlier(side);
  enqueue_step(side, 1);
  CHECK(loop.run(stream, forked) == GraphLoop::Outcome::updated);
  CHECK_FALSE((stream.query() || event.query()));
  CHECK(earlier.open());
  side.synchronize();

  Gate later(stream);
  loop.run(stream, [&](StreamRef on) {
    enqueue_step(on, 3);
    on.record(event);
    side.wait(event);
  });
  enqueue_step(side, 4);
  CHECK_FALSE(side.query());
  CHECK_FALSE(side.try_capture([&](StreamRef on) { on.record(event), on.synchronize(); }));
  CHECK_FALSE(event.query());
  CHECK(later.open());
  side.synchronize();
  check_after({2, 1, 2, 3, 4});
}

GRAPH_TEST("a loop whose turns wait for each other's event runs on") {
  const gantry::Event event = device.create_event();
  const std::array streams{device.create_stream(), device.create_stream()};
  GraphLoop loop;
  for (std::uint32_t turn = 0; turn < 3; ++turn) {
    loop.run(streams[turn % 2], [&](StreamRef on) {
      on.wait(event);
      enqueue_step(on, turn);
      on.record(event);
    });
  }
  event.synchronize();
  check_after({0, 1, 2});
}

GRAPH_TEST("a body retains what its graph cannot see, until an update replaces it") {
  const Graph graph = graph_of({1});
  GraphExec step = graph.instantiate();
  std::weak_ptr<int> watched;
  const auto body = [&](StreamRef on) {
    const auto object = std::make_shared<int>();
    watched = object;
    enqueue_step(on, 2);
    on.retain(object);
    on.retain(device.allocate<std::byte>(mebibyte));
  };
  const auto is_held = [&] {
    device.synchronize();
    CHECK((device.pool_statistics().used_bytes > mebibyte) == !watched.expired());
    return !watched.expired();
  };
  step.update(graph.nodes()[0], body);
  CHECK(is_held());
  step.update(graph);
  CHECK_FALSE(is_held());

  Gate gate(stream);
  body(stream);
  device.create_event().synchronize();
  CHECK_FALSE(watched.expired());
  CHECK(gate.open());
  CHECK_FALSE(is_held());
}

GRAPH_TEST("an update cannot move a pitched copy to another node") {
  const auto copies = [&](bool pitched_first) {
    return device.capture([&](StreamRef on) {
      for (const bool is_pitched : {pitched_first, !pitched_first})
        on.copy(pitched(source, {2, 2}, {is_pitched ? 16U : 8U}), total.subspan(0, 4));
    });
  };
  refused(graph_mismatch, [&] { copies(true).instantiate().update(copies(false)); }, "pitched");
}

GRAPH_TEST("a loop inside a capture becomes part of it, and one whose body throws runs nothing") {
  GraphLoop loop({.capture = {gantry::CaptureMode::relaxed}});
  const auto failing = [&](StreamRef on) {
    enqueue_step(on, 1);
    throw std::domain_error("the body's own");
  };
  CHECK_THROWS_AS(loop.run(stream, failing), std::domain_error);
  const Graph outer = stream.capture([&](StreamRef on) {
    CHECK(loop.run(on, [&](StreamRef inner) { enqueue_step(inner, 2); }) == GraphLoop::Outcome::ran_directly);
  });
  check_after({});
  stream.launch(outer.instantiate());
  check_after({2});
}

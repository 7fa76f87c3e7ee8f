// Captures over several threads and streams, and beside other code's work on the native stream.

#include <future>
#include <stdexcept>

#include "tests/conformance/graphs.hpp"
#include "tests/interop/raw_driver.hpp"

using namespace test;
using gantry::CaptureInfo;
using gantry::CaptureMode;
using gantry::CaptureStatus;
using gantry::Event;
using gantry::Graph;

namespace {

template <class Body>
auto on_another_thread(const Body& body) {
  return std::async(std::launch::async, body).get();
}

/// The calls that a library makes on a stream.
class Library : RawDriver {
 public:
  explicit Library(StreamRef stream) : RawDriver(stream.device()), stream_(handle_of(stream)) {}

  bool fill(void* to, unsigned value, std::size_t words) const {
    return call("cuMemsetD32Async", "hipMemsetD32Async", to, value, words, stream_);
  }
  bool wait() const { return call("cuStreamSynchronize", "hipStreamSynchronize", stream_); }
  bool allocate(void*& memory) const { return call("cuMemAlloc_v2", "hipMalloc", &memory, std::size_t{16}); }
  bool allocate_in_order(void*& memory) const {
    return call("cuMemAllocAsync", "hipMallocAsync", &memory, std::size_t{16}, stream_);
  }
  bool free(void* memory) const { return call("cuMemFree_v2", "hipFree", memory); }
  std::uint64_t capture_id() const {
    int status = 0;
    std::uint64_t id = 0;
    return call("cuStreamGetCaptureInfo", "hipStreamGetCaptureInfo", stream_, &status, &id) ? id : 0;
  }

 private:
  static void* handle_of(StreamRef stream) {
    const gantry::Device device = stream.device();
    return HANDLE_OF(stream).value;
  }

  void* stream_;
};

struct Native : Graphs {
  bool lacks_native_objects() const {
    return lacks(Feature::native_objects, [&] { gantry::cuda::native_handle(stream); });
  }
};

}  // namespace

#define NATIVE_TEST(name) TEST_CASE_METHOD(Native, name, "[graph]")

GRAPH_TEST("in each mode any thread's work on the stream is captured, and other streams go on") {
  const CaptureMode mode = GENERATE(CaptureMode::per_thread, CaptureMode::relaxed, CaptureMode::global);
  const auto body = [&](StreamRef captured) {
    enqueue_step(captured, 1);
    const Words seen = on_another_thread([&] {
      enqueue_step(captured, 2);
      const Stream other = device.create_stream();
      auto large = other.upload(noise(8 * mebibyte), {.pooled = false});
      launch_blend(other, kernel<Blend>("blend"), large.subspan(0, 1), large.subspan(1, 1), 0);
      device.synchronize();
      return other.download(large.subspan(0, 1));
    });
    CHECK(seen == Words{noise(2)[0] * 33 + noise(2)[1]});
    enqueue_step(captured, 3);
  };
  const Graph graph = GENERATE(true, false) ? stream.capture(body, {mode}) : device.capture(body, {mode});
  check_after({});
  stream.launch(graph.instantiate());
  check_after({1, 2, 3});
  refused(invalid_argument, [&] { stream.capture(body, {static_cast<CaptureMode>(3)}); }, "mode");  // NOLINT
}

GRAPH_TEST("a capture forks and joins through events") {
  const Stream left = device.create_stream();
  const Stream right = device.create_stream();
  const Event fork = device.create_event();
  const Event join = device.create_event();
  auto one = device.allocate<std::uint32_t>(count);
  left.fill(one, 9);
  left.record(join);

  const Graph graph = stream.capture([&](StreamRef captured) {
    captured.fill(one, 5);
    captured.record(fork);
    left.wait(fork);
    launch_blend(left, blend, one, source, 2);
    auto other = on_another_thread([&] {
      right.wait(fork);
      return right.upload(noise(count, 7));
    });
    CHECK((left.capture_info() == captured.capture_info() && right.capture_info() == captured.capture_info()));
    refused(capture_failed, [&] { left.synchronize(); }, "capturing");
    for (const StreamRef side : {StreamRef(left), StreamRef(right)}) {
      side.record(join);
      captured.wait(join);
    }
    launch_blend(captured, blend, total, one, 3);
    launch_blend(captured, blend, total, other, 4);
  });
  CHECK((left.capture_info() == CaptureInfo() && right.capture_info() == CaptureInfo()));
  CHECK(left.read(one) == 9);
  one = {};
  device.synchronize();
  device.trim();
  auto scribbled = stream.allocate<std::uint32_t>(count);
  stream.fill(scribbled, 0);

  stream.launch(graph.instantiate());
  Words branch(count, 5);
  Words expected(count);
  blend_on_cpu(branch, noise(count), 2);
  blend_on_cpu(expected, branch, 3);
  blend_on_cpu(expected, noise(count, 7), 4);
  CHECK_SAME(stream.download(total), expected);
  const auto nodes = graph.nodes();
  REQUIRE(nodes.size() == 5);
  for (const std::size_t side : {1U, 2U}) CHECK(graph.dependencies(nodes[side]) == std::vector{nodes[0]});
}

GRAPH_TEST("a fork that is not joined fails the capture, and every stream is usable after that or an exception") {
  const Stream side = device.create_stream();
  const Event event = device.create_event();
  const auto fork = [&](StreamRef captured) {
    enqueue_step(captured, 7);
    captured.record(event);
    side.wait(event);
    enqueue_step(side, 8);
  };
  refused(capture_failed, [&] { stream.capture(fork); }, "waited for");
  CHECK_FALSE(stream.try_capture(fork));
  const auto failing = [&](StreamRef captured) {
    fork(captured);
    throw std::domain_error("the body's own");
  };
  CHECK_THROWS_AS(stream.capture(failing), std::domain_error);
  CHECK_THROWS_AS(stream.try_capture(failing), std::domain_error);
  fork(stream);
  side.synchronize();
  check_after({7, 8});
}

GRAPH_TEST("an event that was recorded in a capture serves there only, until it is recorded again") {
  const Event event = device.create_event();
  const Event outside = device.create_event();
  const Stream other = device.create_stream();
  stream.record(outside);
  stream.capture([&](StreamRef captured) {
    captured.wait(event);
    captured.record(event);
    refused(capture_failed, [&] { event.synchronize(); }, "capturing");
    refused(capture_failed, [&] { captured.wait(outside); }, "outside the capture");
    other.capture([&](StreamRef second) { refused(capture_failed, [&] { second.wait(event); }, "another capture"); });
  });
  refused(capture_failed, [&] { static_cast<void>(event.query()); }, "record it again");
  refused(capture_failed, [&] { other.wait(event); }, "ended");
  stream.record(event);
  other.wait(event);
  event.synchronize();
  CHECK(event.query());
}

GRAPH_TEST("a capture that fails leaves an event's record as it was, and none takes a shared event") {
  const Event event = device.create_event();
  const Stream other = device.create_stream();
  Gate gate(other);
  other.record(event);
  CHECK_FALSE(stream.try_capture([&](StreamRef on) { on.record(event), on.synchronize(); }));
  CHECK_FALSE(event.query());
  CHECK(gate.open());
  event.synchronize();
  if (!device.supports(Feature::event_sharing)) return;
  const Event shared = device.create_event({.shareable = true});
  stream.capture([&](StreamRef on) { refused(capture_failed, [&] { on.record(shared); }, "shared event"); });
}

GRAPH_TEST("a stream tells whether it is capturing, and each capture has its own id") {
  std::vector<CaptureInfo> seen;
  const auto look = [&](StreamRef captured) {
    seen.push_back(captured.capture_info());
    enqueue_step(captured);
    CHECK(on_another_thread([&] { return captured.capture_info(); }) == seen.back());
  };
  CHECK(stream.capture_info() == CaptureInfo());
  stream.capture(look);
  stream.capture(look);
  CHECK(stream.capture_info() == CaptureInfo());
  CHECK((seen[0].status == CaptureStatus::active && seen[1].status == CaptureStatus::active));
  CHECK(seen[0].id != seen[1].id);
}

GRAPH_TEST("trying to capture gives nothing for a capture error, and throws any other") {
  CHECK_FALSE(stream.try_capture([&](StreamRef captured) { captured.download(total); }));
  CHECK_FALSE(device.try_capture([&](StreamRef) { device.synchronize(); }));
  refused(invalid_argument, [&] { device.try_capture([&](StreamRef on) { on.copy(source, total.subspan(1)); }); });
  stream.launch(
      device.try_capture([&](StreamRef captured) { enqueue_step(captured); }).value_or(Graph()).instantiate());
  check_after_steps(1);
}

NATIVE_TEST("a library's work on the native stream is captured") {
  if (lacks_native_objects()) return;
  const Graph graph = device.capture([&](StreamRef captured) {
    const Library library(captured);
    enqueue_step(captured, 1);
    CHECK(library.fill(total.data(), 0, count));
    enqueue_step(captured, 2);
    CHECK(library.capture_id() == captured.capture_info().id);
  });
  check_after({});
  CHECK(graph.nodes().at(1).kind() == gantry::NodeKind::fill);
  stream.launch(graph.instantiate());
  check_after({2});
}

NATIVE_TEST("a library's wait invalidates a capture, after which the stream is usable") {
  if (lacks_native_objects()) return;
  const Library library(stream);
  const auto invalidate = [&](StreamRef captured) {
    enqueue_step(captured);
    CHECK_FALSE(library.wait());
    CHECK(captured.capture_info().status == CaptureStatus::invalidated);
    refused(capture_failed, [&] { enqueue_step(captured); });
  };
  refused(capture_failed, [&] { stream.capture(invalidate); });
  CHECK_FALSE(stream.try_capture([&](StreamRef captured) {
    invalidate(captured);
    throw std::domain_error("the library's own");
  }));
  if (device.supports(Feature::capture_into_graph)) {
    Graph graph = graph_of({2});
    const gantry::GraphExec earlier = graph.instantiate();
    refused(capture_failed, [&] { graph.capture(stream, graph.nodes(), invalidate); });
    refused(capture_failed, [&] { graph.instantiate(); }, "has failed");
    graph = {};
    device.trim();
    stream.launch(earlier);
  } else {
    enqueue_step(stream, 2);
  }
  check_after({2});
}

NATIVE_TEST("the mode says which threads may allocate behind a capture's back") {
  if (lacks_native_objects()) return;
  const auto [mode, here, elsewhere] = GENERATE(table<CaptureMode, bool, bool>({{CaptureMode::per_thread, false, true},
                                                                                {CaptureMode::relaxed, true, true},
                                                                                {CaptureMode::global, false, false}}));
  const Library library(stream);
  for (const bool on_this_thread : {true, false}) {
    void* memory = nullptr;
    const auto allocate = [&] { return library.allocate(memory); };
    const bool allowed = on_this_thread ? here : elsewhere;
    const auto body = [&](StreamRef) { CHECK((on_this_thread ? allocate() : on_another_thread(allocate)) == allowed); };
    CHECK(stream.try_capture(body, {mode}).has_value() == allowed);
    if (allowed) CHECK(library.free(memory));
  }
}

NATIVE_TEST("a graph in which a library leaves memory allocated can free that at each launch") {
  if (lacks_native_objects()) return;
  const Library library(stream);
  void* memory = nullptr;
  const Graph graph = stream.capture([&](StreamRef captured) {
    REQUIRE(library.allocate_in_order(memory));
    enqueue_step(captured);
  });
  CHECK(graph.nodes().front().kind() == gantry::NodeKind::other);
  const gantry::GraphExec step = graph.instantiate({.free_on_launch = true});
  for (int i = 0; i < 3; ++i) stream.launch(step);
  check_after_steps(3);
  CHECK(library.free(memory));
}

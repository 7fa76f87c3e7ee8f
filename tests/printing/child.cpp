// usage: gantry-printing KERNEL ROUTE
// What a test can see only from outside: a failed kernel, which ruins its device, and output at exit.

#include <functional>
#include <iostream>
#include <map>
#include <thread>

#include <gantry/gantry.hpp>

#include "tests/printing/geometry.hpp"
#include "tests/support/files.hpp"

using namespace test;

namespace {

/// Prints with the number 6, from a launch that is enqueued while the stream is at work.
void print_behind_work(gantry::StreamRef stream, bool copies) {
  const gantry::Device device = stream.device();
  const auto print =
      device.load_module(data("language/printing.gantry")).kernel<void(unsigned, unsigned)>("print_threads");
  auto large = device.allocate<unsigned>(std::size_t{1} << 25U);
  const auto pinned = device.allocate_pinned<unsigned>(std::size_t{1} << 20U);
  stream.launch(print, {}, 5U, 1U);
  stream.synchronize();
  stream.fill(large, 1U);
  if (copies) stream.copy(pinned, large.subspan(0, pinned.size()));
  stream.launch(print, {}, 6U, 1U);
}

/// Starts the kernel, and learns in one way or another that it has ended.
void run(const std::string& kernel, const std::string& route) {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  const gantry::Stream other = device.create_stream();
  const gantry::Event start = device.create_event({.timing = true});
  const gantry::Event end = device.create_event({.timing = true});
  auto out = device.upload(std::vector<unsigned>(1 << 20));
  const auto launch = [&](gantry::StreamRef on) {
    if (kernel == "printing") {
      on.launch(device.load_module(data("language/printing.gantry")).kernel<void(unsigned, unsigned)>("print_threads"),
                {.grid = route == "flood" ? 64 : 1, .block = route == "flood" ? 64 : 1}, 5U, 1U);
    } else {
      const auto found =
          device.load_module(data("language/failing.gantry")).kernel<void(unsigned*, unsigned, unsigned)>(kernel);
      const bool alone = route == "alone";
      on.launch(found, alone ? gantry::LaunchConfig{.grid = 8, .block = 1} : config_of(kernel), out, alone ? 3 : victim,
                patience_on(device));
    }
  };
  stream.record(start);
  if (route == "graph") {
    stream.launch(device.capture(launch).instantiate());
  } else {
    launch(stream);
  }

  const auto wait = [&] { stream.synchronize(); };
  const auto until = [](const auto& is_done) {
    while (!is_done()) std::this_thread::yield();
  };
  const auto by_event = [&](const std::function<void()>& body) {
    return [&, body] {
      stream.record(end);
      body();
    };
  };
  // clang-format off
  const std::map<std::string, std::function<void()>> routes{
      {"stream", wait}, {"graph", wait}, {"alone", wait},
      {"device", [&] { device.synchronize(); }},
      {"download", [&] { stream.read(out); }},
      {"large_download", [&] { stream.download(out); }},
      {"query", [&] { until([&] { return stream.query(); }); }},
      {"event", by_event([&] { end.synchronize(); })},
      {"event_query", by_event([&] { until([&] { return end.query(); }); })},
      {"elapsed", by_event([&] { end.elapsed_since(start); })},
      {"other_stream", by_event([&] { other.wait(end); other.synchronize(); })},
      {"callback", [&] { stream.add_callback([] { std::cout << "the callback ran\n"; }); wait(); }},
      {"flood", [&] { wait(); launch(stream); wait(); }},
      {"exit", [] {}},
      {"busy_exit", [&] { print_behind_work(stream, false); }},
      {"copying_exit", [&] { print_behind_work(stream, true); }}};
  // clang-format on
  try {
    routes.at(route)();
    std::cout << "nothing was thrown\n";
  } catch (const gantry::Error& error) {
    std::cout << "first: " << name(error.code()) << " at " << error.file() << ':' << error.line() << "; "
              << error.what() << '\n';
    other.allocate<int>(1);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  run(argv[1], argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::cout << "later: " << error.what() << '\n';
  return 0;
}

#include "tests/scenarios/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <sstream>
#include <thread>

#include <gantry/gantry.hpp>

#include "tests/support/files.hpp"
#include "tests/support/gate.hpp"
#include "tests/support/kernels.hpp"

namespace test {
namespace {

/// For each of Gantry's threads, its name, and then what changes whenever it runs.
std::multimap<std::string, std::string> own_threads() {
  std::multimap<std::string, std::string> threads;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const std::string name = read_file(task.path() / "comm");
    // A driver's may have the name of the process, or a part of it before a colon.
    if (!name.starts_with("gantry-") || name.find(':') != std::string::npos || name == read_file("/proc/self/comm"))
      continue;
    std::istringstream status(read_file(task.path() / "status"));
    std::string activity;
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("State") || line.find("ctxt_switches") != std::string::npos) activity += line;
    }
    threads.emplace(name.substr(0, name.size() - 1), activity);
  }
  return threads;
}

void copy_much(gantry::StreamRef stream) {
  const Words words = noise(std::size_t{1} << 23U);
  if (stream.download(stream.upload(words)) != words) std::cout << "wrong\n";
}

}  // namespace

void threads_as_needed() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  std::cout << "opened: " << own_threads().size() << '\n';
  auto words = stream.upload(noise(1000));
  stream.synchronize();
  stream.download(words);
  std::cout << "small copies: " << own_threads().size() << '\n';

  cpu_set_t all;
  cpu_set_t one;
  sched_getaffinity(0, sizeof all, &all);
  CPU_ZERO(&one);
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
  sched_setaffinity(0, sizeof one, &one);
  copy_much(stream);
  std::cout << "helpers on one processor: " << own_threads().count("gantry-copy") << '\n';
  sched_setaffinity(0, sizeof all, &all);
  copy_much(stream);
  const auto helpers = static_cast<int>(own_threads().count("gantry-copy"));
  std::cout << "helpers on all: " << (helpers < CPU_COUNT(&all) ? "fewer than those" : "too many") << '\n';
}

void idle_threads() {
  const gantry::Device device = gantry::open();
  const gantry::Stream stream = device.create_stream();
  copy_much(stream);
  auto words = stream.allocate<int>(1000);
  {
    const Gate gate(stream);
    for (int i = 0; i < 1000; ++i) stream.fill(words, i);
  }
  // Nothing waits for that work, so the first tries may find it under way.
  for (int tries = 0; tries < 20; ++tries) {
    const auto before = own_threads();
    std::this_thread::sleep_for(std::chrono::milliseconds(1100));
    const auto sleeps = [](const auto& thread) { return thread.second.find("sleeping") != std::string::npos; };
    if (own_threads() != before || !std::ranges::all_of(before, sleeps)) continue;
    std::cout << "asleep: " << before.size() << " threads\n";
    return;
  }
}

}  // namespace test

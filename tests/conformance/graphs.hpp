#pragma once

#include "tests/support/fixture.hpp"

namespace test {

struct Graphs : Fixture {
  static constexpr std::size_t count = 3000;

  void enqueue_step(StreamRef on, std::uint32_t salt = 1) { launch_blend(on, blend, total, source, salt); }

  gantry::Graph graph_of(const Words& salts) {
    return device.capture([&](StreamRef on) {
      for (const std::uint32_t salt : salts) enqueue_step(on, salt);
    });
  }

  void check_after(const Words& salts) const {
    Words expected(count);
    const Words added = noise(count);
    for (const std::uint32_t salt : salts) blend_on_cpu(expected, added, salt);
    CHECK_SAME(stream.download(total), expected);
  }

  void check_after_steps(std::size_t steps) const { check_after(Words(steps, 1)); }

  gantry::Kernel<Blend> blend = kernel<Blend>("blend");
  Buffer<std::uint32_t> source = device.upload(noise(count));
  Buffer<std::uint32_t> total = device.upload(Words(count));
};

}  // namespace test

#define GRAPH_TEST(name) TEST_CASE_METHOD(test::Graphs, name, "[graph]")

#include <future>

#include "tests/textures/textures.hpp"

using namespace test;
using Floats = std::vector<float>;

namespace {

struct Lifetimes : Textures {
  TextureArray array_of(const Floats& values) const {
    return device.upload_array(values, {.extent = {2, 2}, .writable = true});
  }
  Texture texture_of(const Floats& values) const {
    return device.create_texture(array_of(values), {.normalized_coordinates = true});
  }

  void scale(StreamRef on, const Texture& from, const TextureArray& to, float factor) const {
    on.launch(module.kernel<Resample>("resample"), {.block = {2, 2}}, from, device.create_surface(to), 2.0F, 2.0F,
              factor);
  }

  /// Would take the place of whatever has been released.
  std::vector<Texture> scribble() const {
    device.trim();
    std::vector<Texture> others(4);
    for (Texture& other : others) other = texture_of(Floats(4, -1));
    return others;
  }
};

}  // namespace

#define LIFETIME_TEST(name) TEST_CASE_METHOD(Lifetimes, name, "[texture]")

LIFETIME_TEST("a texture keeps its buffer, and may be destroyed while work that uses it is pending") {
  if (lacks_textures()) return;
  const TextureArray target = array_of(Floats(4));
  auto rows = device.allocate_pitched<float>({2, 2});
  device.copy(Floats{1, 2, 3, 4}, rows);
  Texture texture = device.create_texture(rows, {}, {.normalized_coordinates = true});
  rows = {};
  device.synchronize();
  CHECK(device.pool_statistics().used_bytes == 512);
  CHECK(texture.device() == device);

  scale(stream, texture, target, 1);
  Gate gate(stream);
  scale(stream, texture, target, 2);
  texture = {};
  const Stream other = device.create_stream();
  const auto scribbled = other.upload(Floats(128, -1));
  other.synchronize();
  CHECK(gate.open());
  CHECK(stream.download<float>(target) == Floats{2, 4, 6, 8});
  CHECK(texture.handle().value == 0);
}

LIFETIME_TEST("a graph holds copies of texels, keeps its textures and arrays, and is updated to others") {
  if (lacks_textures()) return;
  auto out = device.allocate<float>(4);
  const auto body = [&](StreamRef on) {
    const TextureArray source = array_of(Floats(4));
    const TextureArray target = array_of(Floats(4));
    on.copy(Floats{1, 2, 3, 4}, source);
    scale(on, device.create_texture(source, {.normalized_coordinates = true}), target, 3);
    on.copy(target, out);
    refused(capture_failed, [&] { on.download<float>(target); }, "pageable");
  };
  const gantry::GraphExec whole = device.capture(body).instantiate();
  const TextureArray target = array_of(Floats(4));
  gantry::Graph graph = device.capture([&](StreamRef on) { scale(on, texture_of(Floats(4)), target, 1); });
  gantry::GraphExec single = graph.instantiate();
  single.update(graph.nodes().at(0), [&](StreamRef on) { scale(on, texture_of({5, 6, 7, 8}), target, 1); });
  graph = {};
  device.synchronize();
  const std::vector<Texture> others = scribble();
  stream.launch(whole);
  stream.launch(single);
  CHECK(stream.download(out) == Floats{3, 6, 9, 12});
  CHECK(stream.download<float>(target) == Floats{5, 6, 7, 8});
}

LIFETIME_TEST("a graph keeps a texture whose handle is in memory, if it is told to") {
  if (lacks_textures()) return;
  Texture texture = device.create_texture(array_of({7, 0, 0, 0}));
  const auto handles = device.upload(std::vector{texture.handle()});
  auto out = device.allocate<float>(1);
  gantry::Graph graph =
      device.capture([&](StreamRef on) { on.launch(module.kernel("sample_each"), {}, {handles, out}); });
  graph.retain(texture);
  texture = {};
  device.synchronize();
  const std::vector<Texture> others = scribble();
  stream.launch(graph.instantiate());
  CHECK(stream.read(out) == 7);
}

LIFETIME_TEST("threads make, use and destroy more textures than a device holds at once") {
  if (lacks_textures()) return;
  const auto work = [&](float factor) {
    const Stream own = device.create_stream();
    const TextureArray source = array_of({1, 2, 3, 4});
    const TextureArray target = array_of(Floats(4));
    for (int i = 0; i < 6000; ++i) {
      const Texture texture = device.create_texture(source, {.normalized_coordinates = true});
      if (i % 100 == 0) scale(own, texture, target, factor);
      if (i % 1000 == 0) own.synchronize();
    }
    return own.download<float>(target) == Floats{factor, 2 * factor, 3 * factor, 4 * factor};
  };
  std::array<std::future<bool>, 3> threads;
  for (std::size_t i = 0; i < threads.size(); ++i)
    threads[i] = std::async(std::launch::async, work, static_cast<float>(i + 1));
  for (auto& thread : threads) CHECK(thread.get());
}

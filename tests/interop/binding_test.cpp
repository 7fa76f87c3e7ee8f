// Shaders that were written for any Vulkan program: with descriptors, and specialization constants.

#include "tests/support/fixture.hpp"

using namespace test;

namespace {

constexpr const char* scaling = R"(
    layout(local_size_x = 64) in;
    layout(std430, binding = 1) buffer Out { uint to[]; };
    layout(std430, binding = 0) readonly buffer In { uint from[]; };
    layout(push_constant) uniform P { uint factor; };
    void main() {
      const uint i = gl_GlobalInvocationID.x;
      if (i < to.length()) to[i] += from[i] * factor;
    })";
using Scale = void(const std::uint32_t*, std::uint32_t*, unsigned);

struct Bound : Fixture {
  gantry::Module compile(const std::string& body, std::vector<gantry::SpecializationConstant> constants = {}) const {
    return device.compile("#version 450\n" + body, {.constants = std::move(constants)});
  }

  bool lacks_glsl() const {
    return lacks(ModuleFormat::glsl, [&] { compile("void main() {}"); });
  }
};

}  // namespace

#define BINDING_TEST(name) TEST_CASE_METHOD(Bound, name, "[interop][glsl]")

BINDING_TEST("a shader's buffers are its first parameters, each as long as its view") {
  if (lacks_glsl()) return;
  const gantry::Module module = compile(scaling);
  const auto scale = module.kernel<Scale>("main");
  const auto from = stream.upload(Words(200, 3));
  auto to = stream.upload(Words(200, 1));
  stream.launch(scale, gantry::cover(200), from, to.subspan(64, 70), 2);
  stream.launch(module.kernel("main"), gantry::cover(200), {from, to.subspan(0, 1), 5U});
  Words expected(200, 1);
  std::fill_n(&expected[64], 70, 7);
  expected[0] = 16;
  CHECK_SAME(stream.download(to), expected);

  refused(
      signature_mismatch, [&] { module.kernel<void(std::uint64_t, std::uint32_t*, unsigned)>("main"); }, "In",
      "buffer");
  refused(invalid_argument, [&] { stream.launch(scale, {}, from, to, 2); }, "declares 64");
  refused(invalid_argument, [&] { stream.launch(scale, gantry::cover(1), from, nullptr, 2); }, "binding 1", "0 bytes");
  refused(invalid_argument, [&] { stream.launch(scale, gantry::cover(1), from.subspan(1), to, 2); }, "multiple of");
}

BINDING_TEST("many pending launches each keep their own buffers, as does a long grid") {
  if (lacks_glsl()) return;
  const auto scale = compile(scaling).kernel<Scale>("main");
  constexpr std::size_t launches = 300;
  const Words values = noise(launches * 64);
  const auto from = stream.upload(values);
  auto to = stream.upload(Words(values.size()));
  Gate gate(stream);
  for (std::size_t i = 0; i < launches; ++i)
    stream.launch(scale, {.block = 64}, from.subspan(64 * i, 64), to.subspan(64 * i, 64), 3);
  CHECK(gate.open());
  stream.launch(scale, {.grid = 70000, .block = 64}, from, to, UINT32_MAX - 1);
  CHECK_SAME(stream.download(to), values);
}

BINDING_TEST("sets may have gaps, and bindings may be uniforms, arrays, aliases or unused") {
  if (lacks_glsl()) return;
  const auto gather = compile(R"(
      layout(set = 2, binding = 7) buffer Out { uint to[]; };
      layout(set = 2, binding = 7) buffer Pairs { uvec2 pairs[]; };
      layout(set = 0, binding = 3) uniform Settings { uint a; uvec2 b; };
      layout(set = 0, binding = 4) buffer Unused { uint nothing; };
      layout(set = 2, binding = 0) readonly buffer In { uint value; } inputs[2];
      void main() { to[0] = a; to[1] = b.y; pairs[1] = uvec2(inputs[0].value, inputs[1].value); })")
                          .kernel<void(const unsigned*, void*, const unsigned*, const unsigned*, unsigned*)>("main");
  auto settings = stream.upload(Words{1, 0, 0, 2});
  const auto first = stream.upload(Words{3});
  const auto second = stream.upload(Words{4});
  auto out = stream.allocate<std::uint32_t>(4);
  const auto body = [&](StreamRef on) { on.launch(gather, {}, settings, nullptr, first, second, out); };
  body(stream);
  CHECK(stream.download(out) == Words{1, 2, 3, 4});
  stream.fill(settings, 9);
  stream.launch(device.capture(body).instantiate());
  CHECK(stream.download(out) == Words{9, 9, 3, 4});
  refused(invalid_argument, [&] { stream.launch(gather, {}, first, nullptr, first, second, out); }, "at least 16");
}

BINDING_TEST("a graph's bound buffers are retained, and updated while an earlier launch is pending") {
  if (lacks_glsl()) return;
  const auto scale = compile(scaling).kernel<Scale>("main");
  auto to = device.upload(Words{0});
  const auto adding = [&](std::uint32_t value) {
    return [&, value](StreamRef on) {
      const auto from = device.upload(Words{value});
      on.launch(scale, {.block = 64}, from, to, 1);
    };
  };
  gantry::Graph graph = device.capture(adding(1));
  const gantry::GraphNode node = graph.nodes().front();
  gantry::GraphExec executable = graph.instantiate();
  graph = {};
  Gate gate(stream);
  for (const std::uint32_t next : {10U, 100U, 1000U}) {
    stream.launch(executable);
    executable.update(node, adding(next));
  }
  stream.launch(executable);
  CHECK(gate.open());
  CHECK(stream.read(to) == 1111);
}

BINDING_TEST("specialization constants take their values, and may fix the block and size shared memory") {
  if (lacks_glsl()) return;
  const std::string source = R"(
      layout(local_size_x_id = 0, local_size_y_id = 0) in;
      layout(constant_id = 1) const bool negates = false;
      layout(constant_id = 2) const int offset = 0;
      layout(constant_id = 3) const float scale = 1;
      layout(constant_id = 4) const uint words = 1;
      layout(constant_id = 5) const uint kept = 9;
      layout(binding = 0) buffer Out { int to[]; };
      shared int tile[words];
      void main() {
        if (gl_LocalInvocationIndex != 0) return;
        tile[words - 1] = int(offset * scale);
        to[0] = negates ? -tile[words - 1] : 0;
        to[1] = int(gl_WorkGroupSize.x * gl_WorkGroupSize.y + kept);
      })";
  const auto kernel_with = [&](std::vector<gantry::SpecializationConstant> constants) {
    return compile(source, std::move(constants)).kernel<void(int*)>("main");
  };
  const auto kernel = kernel_with({{0, 4}, {1, true}, {2, -6}, {3, 2.5}, {4, 100}});
  auto out = stream.allocate<int>(2);
  stream.launch(kernel, gantry::cover(1), out);
  CHECK(stream.download(out) == std::vector{15, 25});
  CHECK(kernel.attributes().fixed_block == gantry::Dim3(4, 4, 1));
  refused(limit_exceeded, [&] { stream.launch(kernel_with({{0, 1}, {4, 1 << 20}}), {}, out); }, "shared memory");

  refused(invalid_argument, [&] { kernel_with({{6, 1}}); }, "constant 6", "does not exist");
  refused(invalid_argument, [&] { kernel_with({{2, 1}, {2, 2}}); }, "twice");
  refused(invalid_argument, [&] { kernel_with({{0, 0}}); }, "empty");
  for (const gantry::SpecializationConstant wrong :
       {gantry::SpecializationConstant{1, 1}, {2, 1.0}, {2, 1LL << 31}, {3, 1}, {3, 1e300}, {4, -1}, {4, true}})
    refused(invalid_argument, [&] { kernel_with({wrong}); }, "does not fit");
}

BINDING_TEST("a constant may be narrower or wider than a word, and an array of buffers be indexed by thread") {
  // Textures come with the same indexing.
  if (lacks_glsl() || lacks(Feature::textures, [&] { device.texture_limits(); })) return;
  const auto kernel = compile(R"(#extension GL_EXT_shader_explicit_arithmetic_types : require
      #extension GL_EXT_nonuniform_qualifier : require
      layout(local_size_x = 2) in;
      layout(constant_id = 0) const float16_t narrow = 1.0hf;
      layout(constant_id = 1) const int64_t wide = 0;
      layout(binding = 0) buffer Out { int value; } outputs[2];
      void main() {
        const uint i = gl_LocalInvocationIndex;
        outputs[nonuniformEXT(i)].value = i == 0 ? int(narrow * 4.0hf) : int(wide >> 33);
      })",
                              {{0, 2.5}, {1, -(3LL << 33)}})
                          .kernel<void(int*, int*)>("main");
  auto first = stream.allocate<int>(1);
  auto second = stream.allocate<int>(1);
  stream.launch(kernel, {.block = 2}, first, second);
  CHECK((stream.read(first) == 10 && stream.read(second) == -3));
}

BINDING_TEST("only GLSL and SPIR-V take specialization constants") {
  refused(
      invalid_argument, [&] { device.load_module(data("kernels.gantry"), {.constants = {{0, 1}}}); }, "specialization");
}

BINDING_TEST("a kernel with textures runs after one that binds buffers") {
  if (lacks_glsl() || lacks(Feature::textures, [&] { device.texture_limits(); })) return;
  const auto scale = compile(scaling).kernel<Scale>("main");
  const auto fetch = device.load_module(data("fetch.gantry")).kernel<void(gantry::TextureHandle, unsigned*)>("fetch");
  auto from = stream.upload(Words{3});
  auto to = stream.upload(Words{0});
  const gantry::Texture texture = device.create_texture(from, {gantry::ChannelType::uint32});
  // A graph has them in one command buffer.
  stream.launch(device
                    .capture([&](StreamRef on) {
                      on.launch(fetch, {}, texture, to);
                      on.launch(scale, {.block = 64}, from, to, 10);
                      on.launch(fetch, {}, texture, to);
                    })
                    .instantiate());
  CHECK(stream.read(to) == 36);
}

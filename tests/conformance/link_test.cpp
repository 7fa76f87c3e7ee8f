// The driver's assembler and linker.

#include "tests/support/fixture.hpp"
#include "tests/support/session.hpp"

using namespace test;
using gantry::JitOptions;
using gantry::LinkInput;

namespace {

/// Wants many registers.
constexpr const char* crowded = R"(
  __global__ void crowded(unsigned* values) {
    unsigned kept[48];
    #pragma unroll
    for (int i = 0; i < 48; ++i) kept[i] = static_cast<volatile unsigned*>(values)[i];
    #pragma unroll
    for (int i = 0; i < 48; ++i) static_cast<volatile unsigned*>(values)[i] = kept[47 - i];
  })";

constexpr const char* nested = R"(
  __global__ void add(int* total, int amount) { atomicAdd(total, amount); }
  __global__ void double_it(int* total) { *total *= 2; }
  __global__ void descend(int* total, int depth) {
    add<<<2, 3>>>(total, depth);
    if (depth > 1) descend<<<1, 1>>>(total, depth - 1);
    if (depth == 4) double_it<<<1, 1, 0, cudaStreamTailLaunch>>>(total);
    if (cudaGetLastError() != cudaSuccess) *total = -1000;
  })";

std::vector<std::byte> bytes_of(const std::string& text) {
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

struct Linking : Fixture {
  bool lacks_linker() const {
    return lacks(Feature::linking, [&] { device.link({{.path = data("caller.cu")}}); });
  }

  void check_call(const std::vector<LinkInput>& inputs) const {
    const gantry::Module module = device.load_module(device.link(inputs).image);
    const auto call = module.kernel<void(int*)>("call");
    auto values = stream.upload(std::vector{1, 2, 3});
    stream.launch(call, {.block = 3}, values);
    stream.fill(module.variable<int>("offset"), -9);
    stream.launch(call, {.block = 2}, values);
    CHECK(stream.download(values) == std::vector{300, 309, 109});
  }

  void check_nested(const gantry::Module& module) const {
    auto total = stream.upload(std::vector{0});
    stream.launch(module.kernel<void(int*, int)>("descend"), {}, total, 4);
    CHECK(stream.read(total) == 2 * 6 * (4 + 3 + 2 + 1));
  }

  /// Runs it too.
  std::uint32_t registers_of(const gantry::Module& module) const {
    const auto launched = module.kernel<void(unsigned*)>("crowded");
    const Words values = noise(48);
    auto buffer = stream.upload(values);
    stream.launch(launched, {}, buffer);
    CHECK(stream.download(buffer) == Words(values.rbegin(), values.rend()));
    return launched.attributes().registers.value_or(0);
  }

  std::vector<std::byte> compiled(const std::filesystem::path& source, ModuleFormat output, bool relocatable) const {
    return gantry::compile_file(
               source.string(),
               {{.architectures = {device.properties().architecture}}, {device.backend()}, output, relocatable})
        .image;
  }
};

}  // namespace

#define LINK_TEST(name) TEST_CASE_METHOD(Linking, name, "[link]")

LINK_TEST("a kernel uses a function and a variable of another bundle, and each keeps its private ones") {
  if (lacks_linker()) return;
  const LinkInput caller{.path = data("link/caller.gantry")};
  const std::vector<std::byte> callee = bytes_of(read_file(data("link/callee.gantry")));
  check_call({caller, {.image = callee}});
  check_call({{.image = callee}, caller});
}

LINK_TEST("source is compiled for the linker, from a file or from memory") {
  if (lacks_linker() || lacks(ModuleFormat::cuda, [&] { device.link({{.path = data("caller.cu")}}); })) return;
  check_call({{.path = data("caller.cu")},
              {.source = read_file(data("callee.cu")), .options = {.include_paths = {data("")}}}});
}

LINK_TEST("the linker takes PTX, cubins, fatbins, objects and libraries, from files and from memory") {
  if (lacks_linker()) return;
  const Scratch scratch;
  if (device.backend() != "cuda") {
    refused(
        unsupported, [&] { device.link({{.path = scratch.write("empty.a", "!<arch>\n")}}); }, "format library",
        "does not link");
    return;
  }
  const std::vector<std::byte> cubin = compiled(data("callee.cu"), ModuleFormat::cubin, true);
  for (const auto& file :
       {data("link/callee.ptx"), data("link/callee.fatbin"), data("link/callee.o"), data("link/callee.a"),
        scratch.write("a café/callee.cubin", {reinterpret_cast<const char*>(cubin.data()), cubin.size()})}) {
    CAPTURE(file);
    check_call({{.path = data("link/caller.ptx")}, {.path = file}});
    const std::vector<std::byte> image = bytes_of(read_file(file));
    check_call({{.path = data("link/caller.ptx")}, {.image = image}});
    if (file.extension() == ".ptx") continue;
    refused(
        invalid_module, [&] { device.link({{.image = std::span(image).first(image.size() / 2)}}); },
        "'input 1' is cut short");
  }
  refused(unsupported, [&] { device.load_module(data("link/callee.o")); }, "format object", "Device::link");
  refused(unsupported, [&] { device.load_module(data("link/callee.a")); }, "format library", "Device::link");
}

LINK_TEST("a link gives the same image and errors in another process as in this one") {
  if (device.backend() != "cuda") {
    skip("only CUDA links cubins");
    return;
  }
  // Each is new, so that its first link runs apart.
  const Scratch scratch;
  const auto fresh = [&](const std::string& name) {
    return compiled(scratch.write(name + ".cu", "__device__ int " + name + ";"), ModuleFormat::cubin, true);
  };
  const std::vector<std::byte> cubin = fresh("linked_apart");
  const LinkInput binary{.image = cubin};
  const LinkInput bad{.source = ".version 8.0\n.target sm_75\n.address_size 64\n.visible .func f() { ret,; }",
                      .options = {.name = "bad.ptx"}};
  const auto fail = [&] { return refused(compilation_failed, [&] { device.link({binary, bad}); }); };
  const std::vector<std::byte> ptx = compiled(scratch.write("crowded.cu", crowded), ModuleFormat::ptx, true);
  const JitOptions options{.optimization_level = 2, .max_registers = 32, .verbose = true};

  const gantry::Error apart = fail();
  const gantry::LinkResult first = device.link({binary, {.image = ptx}}, options);
  const gantry::LinkResult second = device.link({binary, {.image = ptx}}, options);
  CHECK((first.image == second.image));
  CHECK(registers_of(device.load_module(first.image)) <= 32);
  CHECK((first.log.find(" registers") != std::string::npos && first.log.find("another process") == std::string::npos));
  CHECK((apart.file() == "bad.ptx" && apart.line() == 4));
  CHECK(std::string(apart.what()) == fail().what());

  // CU_JIT_MAX_REGISTERS
  const gantry::LinkResult native =
      device.link({{.image = fresh("linked_here")}, {.image = ptx}}, {.native = {{0, 32}}});
  CHECK(native.log.find("native JIT options") != std::string::npos);
  CHECK(registers_of(device.load_module(native.image)) <= 32);
}

LINK_TEST("a link that fails says which input or symbol is at fault") {
  if (lacks_linker()) return;
  const LinkInput caller{.path = data("link/caller.gantry")};
  const LinkInput callee{.path = data("link/callee.gantry")};
  refused(
      compilation_failed, [&] { device.link({caller}); }, "caller.gantry",
      runs_amds_code(device) ? "missing" : "triple");
  refused(
      compilation_failed, [&] { device.link({caller, callee, callee}); }, "callee.gantry",
      runs_amds_code(device) ? "twice" : "ultiple definition");
  if (!runs_amds_code(device)) {
    const gantry::Error error = refused(compilation_failed, [&] {
      device.link({callee,
                   {.source = ".version 8.0\n.target sm_75\n.address_size 64\n.visible .func f() { ret,; }",
                    .options = {.name = "bad.ptx"}}});
    });
    CHECK((error.file() == "bad.ptx" && error.line() == 4));
  }
  refused(invalid_argument, [&] { device.link({}); }, "at least one");
  refused(invalid_argument, [&] { device.link({caller, {}}); }, "input 2");
  refused(invalid_argument, [&] { device.link({{.path = "a.cu", .source = "b"}}); }, "exactly one");
  refused(not_found, [&] { device.link({{.path = "absent.o"}}); }, "absent.o");
  check_call({caller, callee});
}

LINK_TEST("kernels launch kernels") {
  if (lacks(Feature::dynamic_parallelism, [&] { device.compile(nested, {.dynamic_parallelism = true}); })) return;
  check_nested(device.compile(nested, {.dynamic_parallelism = true}));
  check_nested(device.load_module(device.link({{.source = nested}}).image));
  const Scratch scratch;
  const std::vector<std::byte> bundle = compiled(scratch.write("nested.cu", nested), ModuleFormat::bundle, true);
  check_nested(device.load_module(bundle, {.dynamic_parallelism = true}));
}

LINK_TEST("a cubin whose kernels launch kernels links in another process, whatever the driver prints there") {
  if (device.backend() != "cuda") {
    skip("only CUDA links cubins");
    return;
  }
  const Scratch scratch;
  const std::vector<std::byte> cubin = compiled(scratch.write("nested.cu", nested), ModuleFormat::cubin, true);
  // The first try fails, for want of the device runtime, and the driver logs that.
  setenv("CUDA_LOG_FILE", "stdout", 1);
  CHECK_NOTHROW(check_nested(device.load_module(cubin, {.dynamic_parallelism = true})));
  unsetenv("CUDA_LOG_FILE");
}

LINK_TEST("a launch from a kernel without its option names the option") {
  const char* const source = "__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }";
  if (lacks(ModuleFormat::cuda, [&] { device.compile(source); })) return;
  refused(compilation_failed, [&] { device.compile(source); }, "ModuleOptions::dynamic_parallelism");
}

LINK_TEST("JIT options reach the assembler from source, PTX, a bundle and a link, and its log comes back") {
  if (lacks(Feature::jit_options, [&] { device.compile(crowded, {.jit = {.verbose = true}}); })) return;
  const Scratch scratch;
  const std::filesystem::path source = scratch.write("crowded.cu", crowded);
  const std::vector<std::byte> ptx = compiled(source, ModuleFormat::ptx, false);
  const JitOptions few{.max_registers = 32};
  CHECK(registers_of(device.load_module(ptx)) > 48);
  CHECK(registers_of(device.load_module(ptx, {.jit = few})) <= 32);
  CHECK(registers_of(device.compile(crowded, {.jit = few})) <= 32);
  CHECK(registers_of(device.load_module(
            gantry::compile_file(source.string(),
                                 {{.architectures = {device.properties().architecture, "compute_80"}}, {"cuda"}})
                .image,
            {.jit = few})) <= 32);
  CHECK(registers_of(device.load_module(device.link({{.source = crowded}}, few).image)) <= 32);
  CHECK(registers_of(device.load_module(device.link({{.image = ptx, .options = {.jit = few}}}).image)) <= 32);
  const std::vector<std::byte> both =
      gantry::compile_file(
          source.string(),
          {{.architectures = {device.properties().architecture, "compute_80"}}, {"cuda"}, ModuleFormat::bundle, true})
          .image;
  CHECK(registers_of(device.load_module(device.link({{.image = both}}, few).image)) <= 32);
  // CU_JIT_MAX_REGISTERS
  CHECK(registers_of(device.load_module(ptx, {.jit = {.native = {{0, 32}}}})) <= 32);

  // Each time, be the code in the driver's own cache or not.
  for (int i = 0; i < 2; ++i) {
    const gantry::Module module = device.load_module(ptx, {.jit = {.verbose = true}});
    const std::string used = std::to_string(registers_of(module)) + " registers";
    INFO(module.log());
    CHECK(module.log().find(used) != std::string::npos);
    CHECK(device.link({{.image = ptx}}, {.verbose = true}).log.find(" registers") != std::string::npos);
  }

  const std::string loading =
      "__global__ void copy(int* to, const int* from) { for (int i = 0; i < *to; ++i) to[i] = from[i]; }";
  const auto image_with = [&](const JitOptions& options) { return device.link({{.source = loading}}, options).image; };
  const std::vector<std::byte> plain = image_with({.optimization_level = 4});
  CHECK((image_with({.optimization_level = 4}) == plain));
  CHECK((image_with({.optimization_level = 0}) != plain));
  CHECK((image_with({.optimization_level = 4, .load_caching = gantry::LoadCaching::second_level}) != plain));
  CHECK(image_with({.debug_info = true}).size() > plain.size());
}

LINK_TEST("JIT options that could have no effect are refused") {
  const Scratch scratch;
  const std::filesystem::path source = scratch.write("crowded.cu", crowded);
  const JitOptions few{.max_registers = 32};
  refused(invalid_argument, [&] { gantry::compile_file(source.string(), {{.jit = few}}); }, "loading and linking");
  if (lacks(Feature::jit_options, [&] { device.load_module(data("kernels.gantry"), {.jit = few}); })) return;
  refused(
      invalid_argument, [&] { device.load_module(compiled(source, ModuleFormat::cubin, false), {.jit = few}); },
      "machine code");
  const std::vector<std::byte> cubin = compiled(source, ModuleFormat::cubin, true);
  refused(invalid_argument, [&] { device.link({{.image = cubin}}, few); }, "machine code");
  refused(
      invalid_module, [&] { device.load_module(compiled(source, ModuleFormat::bundle, false), {.jit = few}); },
      "need PTX");
  refused(invalid_argument, [&] { device.compile(crowded, {.jit = {.optimization_level = 5}}); }, "0 to 4");
}

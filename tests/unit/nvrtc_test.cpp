// The CUDA plugin's compiler, which needs no GPU and no driver.

#include "backends/contract/compiler.hpp"
#include "backends/contract/plugin.hpp"
#include "base/os/shared_library.hpp"
#include "compile/build.hpp"
#include "compile/disk_cache.hpp"
#include "compile/format.hpp"
#include "cuda/architecture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

using namespace gantry;

namespace {

struct Nvrtc {
  Nvrtc() {
    const os::SharedLibrary plugin(test::prefix() / "lib/gantry/gantry-cuda.so");
    REQUIRE(
        plugin.find<decltype(&gantry_backend_plugin)>(backend::entry_point)()->start_compiler(no_cache, compiler).ok());
  }

  /// An empty message if it compiles.
  ErrorDetails compile(const std::filesystem::path& file, std::string_view architecture = "sm_80") {
    backend::Code source{ModuleFormat::cuda, file, test::read_file(file)};
    REQUIRE(compile::identify(source).ok());
    const std::vector<std::string> include_paths{scratch.path() / "include"};
    try {
      binary = compile::build(*compiler, no_cache,
                              {.source = source, .architecture = architecture, .include_paths = include_paths})
                   .compiled.code;
      return {};
    } catch (const Error& error) {
      UNSCOPED_INFO(error.what());
      return error.details();
    }
  }

  test::Scratch scratch;
  compile::DiskCache no_cache{{}, nullptr};
  std::unique_ptr<backend::Compiler> compiler;
  backend::Code binary;
};

}  // namespace

TEST_CASE_METHOD(Nvrtc, "the project's CUDA C++ kernels compile to whole cubins", "[nvrtc]") {
  for (const char* file : {"kernels.cu", "formats.cu"}) {
    CHECK(compile(test::data(file)).message.empty());
    CHECK(binary.format == ModuleFormat::cubin);
    CHECK(compile::identify(binary).ok());
  }
}

TEST_CASE_METHOD(Nvrtc, "a GPU newer than NVRTC gets PTX, and one too old an error", "[nvrtc]") {
  CHECK(compile(test::data("formats.cu"), "sm_990").message.empty());
  CHECK(binary.format == ModuleFormat::ptx);
  CHECK(compile(test::data("formats.cu"), "sm_20").code == ErrorCode::unsupported);
}

TEST_CASE("a GPU prefers the newest machine code that it runs, and then the newest PTX", "[nvrtc]") {
  const auto rate = [](std::string_view architecture) { return cuda::rate(architecture, {10, 3}); };
  int better = INT32_MAX;
  for (const char* name :
       {"sm_103a", "sm_103", "sm_100f", "sm_100", "compute_103a", "compute_100f", "compute_90", "compute_75"}) {
    CAPTURE(name);
    CHECK((rate(name) > 0 && rate(name) < better));
    better = rate(name);
  }
  for (const char* name :
       {"sm_90", "sm_100a", "sm_120", "compute_90a", "compute_110", "vulkan", "gfx942", "sm_", "sm_103x"}) {
    CAPTURE(name);
    CHECK(rate(name) == 0);
  }
}

TEST_CASE_METHOD(Nvrtc, "the toolkit's headers are found", "[nvrtc]") {
  CHECK(compile(
            scratch.write("half.cu", "#include <cuda_fp16.h>\n__global__ void k(__half* h) { *h = __float2half(1); }"))
            .message.empty());
}

TEST_CASE_METHOD(Nvrtc, "headers with a byte order mark keep their own includes, their names and their lines",
                 "[nvrtc]") {
  const std::string mark = GENERATE("", "\xEF\xBB\xBF");
  const std::string folder = "it's \"a\" f\xC3\xB6lder/";
  scratch.write(folder + "one/outer.h",
                mark + "#pragma once\r\n#include \"inner.h\" /* two\r\nlines */\r\nstruct Once {};\r\n");
  scratch.write(folder + "one/inner.h", "#define ONE 1\n#include <far.h>");
  scratch.write(folder + "inner.h", mark + "#define TWO 2");
  scratch.write("include/far.h", mark + "#define FAR 4");
  const std::string includes =
      "#include \"one/outer.h\"\n#include \"one/../one/outer.h\"\n # include \"inner.h\"\n#if 0\n#include "
      "\"absent.h\"\n#endif\n";
  CHECK(compile(scratch.write(folder + "good.cu", includes + "static_assert(ONE + TWO + FAR == 7);")).message.empty());

  const auto header = scratch.write(folder + "bad.h", mark + "\nint broken = undeclared;\n");
  const ErrorDetails failure = compile(scratch.write(folder + "bad.cu", includes + "#include \"bad.h\"\n"));
  CHECK(failure.file == header.string());
  CHECK(failure.line == 2);
}

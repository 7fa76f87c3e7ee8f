#include "compile/format.hpp"

#include "base/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

using enum gantry::ModuleFormat;
using gantry::text::clean_source;
using namespace std::string_literals;

namespace {

/// `automatic` if it is refused.
gantry::ModuleFormat format_of(std::string bytes, std::string name = "", gantry::ModuleFormat given = automatic) {
  gantry::backend::Code code{given, std::move(name), std::move(bytes)};
  return gantry::compile::identify(code).ok() ? code.format : automatic;
}

}  // namespace

TEST_CASE("the format comes from the caller, the magic number, the extension or the text, in that order", "[format]") {
  CHECK(format_of("#version 450", "a.cu", ptx) == ptx);
  CHECK(format_of("\x03\x02\x23\x07", "a.cu") == spirv);
  CHECK(format_of("#version 450", "A.CU") == cuda);
  CHECK(format_of("/* a\n*/ // b\n  # version 450") == glsl);
  CHECK(format_of("\xEF\xBB\xBF//\r\n.version 7.0") == ptx);
  CHECK(format_of("// .version 7.0\n__global__ void k() {}") == cuda);
  CHECK(format_of("/* never closed") == cuda);
  CHECK(format_of("\x03\x02\x23\x07!") == automatic);
}

TEST_CASE("every cut of a cubin or a fatbin is refused", "[format]") {
  std::size_t binaries = 0;
  for (const auto& entry : std::filesystem::directory_iterator(test::data(""))) {
    const auto format = entry.path().extension() == ".cubin"    ? cubin
                        : entry.path().extension() == ".fatbin" ? fatbin
                                                                : automatic;
    if (format == automatic) continue;
    ++binaries;
    CAPTURE(entry.path());
    const std::string bytes = test::read_file(entry.path());
    CHECK(format_of(bytes) == format);
    std::size_t accepted = 0;
    for (std::size_t length = 4; length < bytes.size(); ++length)
      accepted += format_of(bytes.substr(0, length)) != automatic ? 1U : 0U;
    CHECK(accepted == 0);
  }
  CHECK((binaries != 0) == exists(test::prefix() / "lib/gantry/gantry-cuda.so"));
}

TEST_CASE("source text is cleaned to UTF-8 with LF line ends", "[format]") {
  CHECK(clean_source("\xEF\xBB\xBF"
                     "a\r\nb\rc") == "a\nb\nc\n");
  CHECK(clean_source("a\n\x1A") == "a\n");
  CHECK(clean_source("\xFF\xFE"
                     "a\0\xE9\0\x27\x59\x3D\xD8\x42\xDE"s) == "aé大🙂\n");
  CHECK(clean_source("\xFE\xFF\0a\0\r\0\n"s) == "a\n");
}

// The bundle reader on any bytes: as they are, and behind a header that vouches for them.

#include <cstdint>
#include <cstdlib>
#include <string>

#include "compile/bundle.hpp"
#include "compile/format.hpp"

namespace {

using namespace gantry;

void require(bool condition) {
  if (!condition) std::abort();
}

void read(std::string_view bytes) {
  compile::Bundle bundle;
  try {
    bundle = compile::read_bundle(bytes, "fuzzed");
  } catch (const Error& error) {
    require(error.code() == ErrorCode::invalid_module || error.code() == ErrorCode::limit_exceeded);
    require(error.message().find(" at byte ") != std::string::npos);
    return;
  }
  // What the core does with an image before a driver sees it.
  for (const compile::Image& image : bundle.images) {
    backend::Code code{image.format, "fuzzed", std::string(image.code)};
    static_cast<void>(compile::identify(code));
  }
  const std::string written = compile::write_bundle(bundle);
  require(compile::write_bundle(compile::read_bundle(written, "written")) == written);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  read(bytes);
  if (size < compile::bundle_header_bytes) return 0;
  std::string sealed(bytes);
  compile::seal_bundle(sealed);
  read(sealed);
  return 0;
}

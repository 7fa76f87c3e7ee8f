#include "cuda/nvrtc.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "backends/driver/program.hpp"
#include "base/os/shared_library.hpp"
#include "cuda/assembler_log.hpp"

namespace gantry::cuda {
namespace {

using backend::fail;

/// For a huge angle, CUDA's `sinf` and its kin take a path with a local array and a `double`, which this table betrays.
constexpr std::string_view huge_angle_table = "__cudart_i2opi_f";
/// These put functions that have no such path in their place.
constexpr auto without_huge_angles =
    std::to_array<std::string_view>({"--use_fast_math", "-Dj0f=erff", "-Dj1f=erff", "-Dy0f=erff", "-Dy1f=erff",
                                     "-Djnf(n,x)=erff(x)", "-Dynf(n,x)=erff(x)"});

/// NVRTC writes "FILE(12): error: ...", or "catastrophic error".
void locate_error(ErrorDetails& failure) {
  for (const std::string_view line : text::split(failure.log, '\n')) {
    const std::size_t close = std::min(line.find("): error"), line.find("): catastrophic error"));
    const std::size_t open = line.rfind('(', close);
    if (close == std::string_view::npos || open == std::string_view::npos) continue;
    std::string_view digits = line.substr(open + 1);
    failure.file = line.substr(0, open);
    failure.line = text::take_number(digits).value_or(0);
    return;
  }
}

}  // namespace

Nvrtc::Nvrtc(const Toolkit& toolkit) : toolkit_(toolkit) {
  const os::SharedLibrary library(toolkit.library);
  if (!library) fail(ErrorCode::unavailable, library.error());
#define GANTRY_FIND(member, symbol) library.require(api_.member, #symbol, "NVRTC");
  GANTRY_NVRTC(GANTRY_FIND)
#undef GANTRY_FIND
  const auto check = [&](nvrtcResult result) {
    if (result != NVRTC_SUCCESS) fail(ErrorCode::unavailable, "NVRTC does not start: ", api_.error_name(result));
  };
  int major = 0;
  int minor = 0;
  int count = 0;
  check(api_.version(&major, &minor));
  api_.name = text::join("NVRTC ", major, '.', minor);
  if (major < oldest_major)
    fail(ErrorCode::unavailable, toolkit.library, " is ", api_.name, ", but Gantry needs ", oldest_major, " or later");
  has_cache_ = std::pair(major, minor) >= std::pair(12, 9);
  check(api_.architecture_count(&count));
  architectures_.resize(static_cast<std::size_t>(count));
  check(api_.architectures(architectures_.data()));
  // NVRTC opens this by its bare name, which fails unless it is on the loader's path or already open.
  const os::SharedLibrary builtins(toolkit.beside_nvrtc(text::join("libnvrtc-builtins.so.", major, '.', minor)));
}

backend::Compiled Nvrtc::compile(const backend::CompileRequest& request, const std::string& architecture) const {
  backend::Compiled compiled = run(request, architecture, {});
  const bool cubin = compiled.code.format == ModuleFormat::cubin;
  if ((cubin ? compiled.evidence.ptx : compiled.code.bytes).find(huge_angle_table) == std::string::npos)
    return compiled;
  const std::string for_ptx = "compute" + architecture.substr(architecture.find('_'));
  // If the source has other uses for those names, the lints make do with the real code.
  static_cast<void>(
      backend::guarded([&] { compiled.evidence.plain_ptx = run(request, for_ptx, without_huge_angles).code.bytes; }));
  return compiled;
}

backend::Compiled Nvrtc::run(const backend::CompileRequest& request, const std::string& architecture,
                             std::span<const std::string_view> more_options) const {
  const backend::Code& source = request.source;
  std::vector<std::string> options = options_for(request, architecture);
  options.insert(options.end(), more_options.begin(), more_options.end());
  // NVRTC does not understand a byte order mark, UTF-16 or bare CR line ends.
  const driver::Sources sources =
      request.clean_headers.empty() ? driver::source_alone(request) : driver::source_with_headers(request);
  const driver::Program program(api_, request, sources, source.name, options);
  std::string log = program.log();
  backend::Evidence evidence{.reports = take_reports(log)};
  if (!program.compiled()) {
    ErrorDetails failure = program.failure(std::move(log));
    locate_error(failure);
    throw backend::Failure(std::move(failure));
  }

  backend::Code code{ModuleFormat::ptx, source.name, program.text(api_.ptx_size, api_.ptx), source.line_info};
  if (architecture.starts_with("sm_")) {
    code.format = ModuleFormat::cubin;
    evidence.ptx = std::exchange(code.bytes, program.bytes(api_.cubin_size, api_.cubin));
  }
  return {std::move(code), architecture, program.symbols(), std::move(log), std::move(evidence)};
}

std::vector<std::string> Nvrtc::options_for(const backend::CompileRequest& request,
                                            const std::string& architecture) const {
  std::vector<std::string> options{"--gpu-architecture=" + architecture, "--std=c++20", "--device-int128"};
  // A function without a qualifier is an error otherwise. Now it is dropped unless a kernel calls it.
  options.emplace_back("--device-as-default-execution-space");
  // For the lints. NVRTC's own cache would give the code without what ptxas says of it.
  options.emplace_back("--ptxas-options=--verbose");
  if (has_cache_) options.emplace_back("--no-cache");
  if (request.relocatable) options.emplace_back("--relocatable-device-code=true");
  if (request.fast_math) options.insert(options.end(), {"--use_fast_math", "--define-macro=__GANTRY_FAST_MATH__"});
  if (request.source.line_info) options.emplace_back("--generate-line-info");
  for (const std::string& define : request.defines) {
    if (backend::configures_toolchain(define)) options.push_back("--define-macro=" + define);
  }
  for (const std::string& folder : request.include_paths) options.push_back("--include-path=" + folder);
  for (const std::string& folder : toolkit_.toolchain.system_folders) options.push_back("--include-path=" + folder);
  for (const std::string& prelude : toolkit_.toolchain.preludes) options.push_back("--pre-include=" + prelude);
  return options;
}

}  // namespace gantry::cuda

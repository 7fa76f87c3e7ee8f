#include "hip/amd/hiprtc.hpp"

#include <algorithm>
#include <utility>

#include "backends/clang/dialect.hpp"
#include "backends/clang/driving.hpp"
#include "backends/driver/locating.hpp"
#include "backends/driver/program.hpp"
#include "base/os/file.hpp"
#include "base/os/shared_library.hpp"
#include "hip/amd/code_object.hpp"
#include "hip/amd/places.hpp"
#include "hip/amd/reports.hpp"

namespace gantry::hip {
namespace {

using backend::CompileRequest;
using backend::fail;

/// hiprtc saves the source under its name, in a folder of its own, so that must be a plain one.
constexpr const char* source_file = "gantry-source";

/// The runtime's own version first. Another still makes bundles, and mostly code that the runtime loads.
std::string find_hiprtc(backend::Cache& cache) {
  std::vector<std::string> candidates;
  for (const int major : rocm_majors()) {
    for (const std::string& folder : rocm_folders()) {
      candidates.push_back(text::join(folder, "libhiprtc.so.", major));
      // Some builds of ROCm 5 and 6 have it in the runtime only.
      if (major == own_major) candidates.push_back(text::join(folder, "libamdhip64.so.", major));
    }
  }
  std::string file = driver::locate_library(cache, candidates, "hiprtcCreateProgram");
  if (file.empty()) fail(ErrorCode::unavailable, "no hiprtc was found; install ROCm, or set ROCM_PATH to it");
  return file;
}

std::string find_comgr(backend::Cache& cache, const std::string& hiprtc) {
  std::vector<std::string> candidates;
  for (const std::string& folder : {hiprtc.substr(0, hiprtc.rfind('/') + 1), std::string()}) {
    for (const int major : {4, 3, 2}) candidates.push_back(text::join(folder, "libamd_comgr.so.", major));
  }
  std::string file = driver::locate_library(cache, candidates, "amd_comgr_get_isa_count");
  if (file.empty()) fail(ErrorCode::unavailable, '\'', hiprtc, "' has no libamd_comgr; install ROCm's comgr");
  return file;
}

/// hiprtcVersion is always 9.0, but the file is called as "libhiprtc.so.6.3.42134" is.
std::string name_of(std::string_view file) {
  const std::vector<std::string_view> numbers = text::split(file.substr(file.rfind(".so") + 3), '.');
  return numbers.size() >= 2 ? text::join("hiprtc ", numbers[0], '.', numbers[1]) : "hiprtc";
}

std::vector<std::string> options_for(const CompileRequest& request, const Toolkit& toolkit,
                                     const driver::Sources& sources) {
  const backend::Toolchain toolchain = toolkit.toolchain(request.source.format);
  std::vector<std::string> options{text::join("--offload-arch=", request.architecture)};
  if (request.source.format == ModuleFormat::cuda) {
    // An empty header there hides the one that hiprtc puts in front, whose warps are the hardware's.
    options.insert(options.end(), {"-iquote", toolkit.home + "/hip/cuda"});
    std::ranges::move(clang::dialect_options(request, toolchain), std::back_inserter(options));
    // Kernels count on conversions to integers that saturate. Fast math is the headers' alone: an option for it would
    // spoil __fdiv_rn too.
    options.emplace_back("-fno-strict-float-cast-overflow");
  } else {
    options.insert(options.end(), {"-std=c++20", "-nostdlibinc", "-O3", "-Wunused-variable", "-fno-color-diagnostics"});
    if (request.fast_math) {
      options.insert(options.end(), {"-fno-hip-fp32-correctly-rounded-divide-sqrt", "-fgpu-flush-denormals-to-zero",
                                     "-D__CLANG_GPU_APPROX_TRANSCENDENTALS__", "-D__GANTRY_FAST_MATH__"});
    }
  }
  if (request.relocatable) options.emplace_back("-fgpu-rdc");
  if (request.source.line_info) options.emplace_back("-gline-tables-only");
  for (const std::string& define : request.defines) {
    if (backend::configures_toolchain(define)) options.push_back("-D" + define);
  }
  for (const std::string& folder : request.include_paths) options.push_back("-I" + folder);
  for (const std::string& folder : toolchain.system_folders) options.push_back("-I" + folder);
  // For a header that a macro names: no source is where its author saved it.
  options.insert(options.end(), {"-idirafter", os::folder_for_includes(request.source.name)});
  for (const std::string& folder : sources.folders) options.insert(options.end(), {"-idirafter", folder});
  return options;
}

}  // namespace

Toolkit::Toolkit(backend::Cache& cache)
    : hiprtc(find_hiprtc(cache)), comgr(find_comgr(cache, hiprtc)), home(os::folder_of_library(&own_major)) {}

backend::Toolchain Toolkit::toolchain(ModuleFormat source) const {
  std::string identity = os::identity_of_file(hiprtc) + os::identity_of_file(comgr);
  if (source == ModuleFormat::cuda) return clang::dialect_toolchain(std::move(identity), home);
  return {std::move(identity), {home + "/hip/native", home + "/standard"}};
}

Hiprtc::Hiprtc(const Toolkit& toolkit) : toolkit_(toolkit), comgr_(toolkit.comgr) {
  const os::SharedLibrary library(toolkit.hiprtc);
  if (!library) fail(ErrorCode::unavailable, library.error());
#define GANTRY_FIND(member, symbol) library.require(api_.member, #symbol, toolkit.hiprtc);
  GANTRY_HIPRTC(GANTRY_FIND)
#undef GANTRY_FIND
  api_.name = name_of(toolkit.hiprtc);
}

backend::Compiled Hiprtc::compile(const CompileRequest& request) const {
  const backend::Code& source = request.source;
  driver::Sources sources =
      driver::source_with_headers(request, source.format == ModuleFormat::cuda ? clang::in_clangs_dialect : nullptr);
  // For the variables that hiprtc appends to make instantiations.
  sources.main +=
      text::join("\n#pragma clang diagnostic ignored \"-Wunused-variable\"\n", text::line_directive("instantiations"));
  std::vector<std::string> options = options_for(request, toolkit_, sources);
  std::optional<driver::Program<Functions>> program(std::in_place, api_, request, sources, source_file, options);
  std::string log = program->log();
  if (!program->compiled()) {
    ErrorDetails failure = program->failure(log);
    clang::locate_error(failure);
    if (!clang::may_compile_without_deferring(log)) throw backend::Failure(std::move(failure));
    std::erase(options, clang::defers_errors);
    program.emplace(api_, request, sources, source_file, options);
    if (!program->compiled()) throw backend::Failure(std::move(failure));
    log = program->log();
  }

  std::vector<std::string> symbols = program->symbols();
  if (request.relocatable) {
    if (const auto missing = std::ranges::find(symbols, ""); missing != symbols.end())
      throw backend::Failure(clang::no_kernel(request, static_cast<std::size_t>(missing - symbols.begin())));
    return {{ModuleFormat::bitcode, source.name, program->bytes(api_.bitcode_size, api_.bitcode), source.line_info},
            std::string(request.architecture),
            std::move(symbols),
            std::move(log)};
  }
  backend::Code code{ModuleFormat::code_object, source.name, program->bytes(api_.code_size, api_.code),
                     source.line_info};
  const Metadata metadata = read_metadata(code);
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    if (std::ranges::count(metadata.kernels, symbols[i], &KernelMetadata::symbol) == 0)
      throw backend::Failure(clang::no_kernel(request, i));
  }
  backend::Evidence evidence{.reports = report_kernels(comgr_, code, metadata, request.assembly)};
  return {std::move(code), std::string(request.architecture), std::move(symbols), std::move(log), std::move(evidence)};
}

}  // namespace gantry::hip

#include "cuda/compiler.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"
#include "cuda/headers.hpp"
#include "cuda/symbols.hpp"

// clang-format off
#define GANTRY_NVRTC(X)                                  \
  X(version, nvrtcVersion)                               \
  X(error_name, nvrtcGetErrorString)                     \
  X(architecture_count, nvrtcGetNumSupportedArchs)       \
  X(architectures, nvrtcGetSupportedArchs)               \
  X(create, nvrtcCreateProgram)                          \
  X(destroy, nvrtcDestroyProgram)                        \
  X(compile, nvrtcCompileProgram)                        \
  X(log_size, nvrtcGetProgramLogSize)                    \
  X(log, nvrtcGetProgramLog)                             \
  X(cubin_size, nvrtcGetCUBINSize)                       \
  X(cubin, nvrtcGetCUBIN)                                \
  X(ptx_size, nvrtcGetPTXSize)                           \
  X(ptx, nvrtcGetPTX)
// clang-format on

namespace gantry::cuda {
namespace {

using backend::fail;

constexpr int oldest_major = 12;
constexpr int newest_major = std::max(13, CUDA_VERSION / 1000);

struct Nvrtc {
  explicit Nvrtc(const os::SharedLibrary& library){
#define GANTRY_FIND(member, symbol) require(library, member, #symbol);
      GANTRY_NVRTC(GANTRY_FIND)
#undef GANTRY_FIND
  }

#define GANTRY_DECLARE(member, symbol) decltype(&(symbol)) member = nullptr;  // NOLINT(bugprone-macro-parentheses)
  GANTRY_NVRTC(GANTRY_DECLARE)
#undef GANTRY_DECLARE

      template <class Function>
      static void require(const os::SharedLibrary& library, Function& function, const char* symbol) {
    function = library.find<Function>(symbol);
    if (function == nullptr) fail(ErrorCode::unavailable, "NVRTC lacks ", symbol);
  }
};

/// Code from a newer major version than the driver's does not load; a newer minor one's cubins do.
os::SharedLibrary open_nvrtc() {
  std::vector<std::string> folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const std::string root = os::environment(variable);
    if (root.starts_with('/')) folders.insert(folders.end(), {root + "/lib64/", root + "/lib/"});
  }
  folders.insert(folders.end(), {"", "/usr/local/cuda/lib64/", GANTRY_BUILT_WITH_CUDA_LIBRARIES "/"});

  const int driver_major = installed_driver_version() / 1000;
  const int newest = driver_major >= oldest_major ? driver_major : newest_major;
  for (const std::string& folder : folders) {
    for (int major = newest; major >= oldest_major; --major) {
      if (os::SharedLibrary library(text::join(folder, "libnvrtc.so.", major)); library) return library;
    }
  }
  fail(ErrorCode::unavailable, "no NVRTC of CUDA ", oldest_major,
       newest != oldest_major ? text::join(" to ", newest) : "",
       driver_major >= oldest_major ? ", which is what the driver can run," : "",
       " was found; install the CUDA Toolkit, or set CUDA_HOME to it");
}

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

std::vector<const char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers(strings.size());
  std::ranges::transform(strings, pointers.begin(), &std::string::c_str);
  return pointers;
}

class Compiler final : public backend::Compiler {
 public:
  Compiler() : nvrtc_(open_nvrtc()), folder_(os::folder_of_library(reinterpret_cast<const void*>(nvrtc_.version))) {
    int major = 0;
    int minor = 0;
    int count = 0;
    check(nvrtc_.version(&major, &minor));
    version_ = text::join(major, '.', minor);
    check(nvrtc_.architecture_count(&count));
    architectures_.resize(static_cast<std::size_t>(count));
    check(nvrtc_.architectures(architectures_.data()));
    // NVRTC opens this by its bare name, which fails unless it is on the loader's path or already open.
    const os::SharedLibrary builtins(text::join(folder_, "/libnvrtc-builtins.so.", version_));
  }

  std::string version() const noexcept override { return "NVRTC " + version_; }
  bool compiles(ModuleFormat format) const noexcept override { return format == ModuleFormat::cuda; }

  backend::Status compile(const backend::CompileRequest& request, backend::Code& binary,
                          std::string& log) noexcept override {
    return backend::guarded([&] {
      const Target target = target_for(request.architecture);
      const std::vector<std::string> options = options_for(request, target);
      const std::vector<const char*> arguments = pointers_to(options);
      const Program clean = with_clean_headers(request);

      nvrtcProgram program = nullptr;
      check(nvrtc_.create(&program, clean.source.c_str(), request.source.name.c_str(),
                          static_cast<int>(clean.headers.size()), pointers_to(clean.headers).data(),
                          pointers_to(clean.header_names).data()));
      const std::unique_ptr<nvrtcProgram, decltype(nvrtc_.destroy)> destroyer(&program, nvrtc_.destroy);
      const nvrtcResult result = nvrtc_.compile(program, static_cast<int>(arguments.size()), arguments.data());
      log = fetch(program, nvrtc_.log_size, nvrtc_.log);
      if (log.ends_with('\0')) log.pop_back();
      if (result != NVRTC_SUCCESS) {
        ErrorDetails failure = describe(result, ErrorCode::compilation_failed,
                                        text::join('\'', request.source.name, "' does not compile"));
        failure.log = log;
        locate_error(failure);
        throw backend::Failure(std::move(failure));
      }
      binary = {target.format, request.source.name,
                target.format == ModuleFormat::cubin ? fetch(program, nvrtc_.cubin_size, nvrtc_.cubin)
                                                     : fetch(program, nvrtc_.ptx_size, nvrtc_.ptx)};
    });
  }

 private:
  struct Target {
    ModuleFormat format;
    std::string option;
  };

  /// A cubin where possible: a driver refuses PTX from a newer compiler than itself, but not machine code.
  Target target_for(std::string_view architecture) const {
    std::string_view digits = architecture.substr(architecture.find('_') + 1);
    const int wanted = text::take_number(digits).value_or(0);
    const auto above = std::ranges::upper_bound(architectures_, wanted);
    if (above == architectures_.begin()) {
      fail(ErrorCode::unsupported, version(), " cannot compile for ", architecture,
           "; set CUDA_HOME to an older CUDA Toolkit");
    }
    const int nearest = *std::prev(above);
    if (nearest == wanted) return {ModuleFormat::cubin, text::join("--gpu-architecture=sm_", nearest)};
    return {ModuleFormat::ptx, text::join("--gpu-architecture=compute_", nearest)};
  }

  std::vector<std::string> options_for(const backend::CompileRequest& request, const Target& target) const {
    std::vector<std::string> options{target.option, "--std=c++20"};
    for (const std::string& define : request.defines) options.push_back("--define-macro=" + define);
    for (const std::string& folder : request.include_paths) options.push_back("--include-path=" + folder);
    for (const char* toolkit : {"/../include", "/../include/cccl"})
      options.push_back("--include-path=" + folder_ + toolkit);
    return options;
  }

  std::string fetch(nvrtcProgram program, decltype(Nvrtc::log_size) get_size, decltype(Nvrtc::log) get) const {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  }

  ErrorDetails describe(nvrtcResult result, ErrorCode code, std::string message) const {
    return {code, std::move(message), {result, nvrtc_.error_name(result), "reported by " + version()}};
  }

  void check(nvrtcResult result) const {
    if (result != NVRTC_SUCCESS)
      throw backend::Failure(describe(result, ErrorCode::backend_failure, "a call to NVRTC failed"));
  }

  Nvrtc nvrtc_;
  std::string folder_;
  std::string version_;
  /// Ascending: 75, 80, ...
  std::vector<int> architectures_;
};

}  // namespace

std::unique_ptr<backend::Compiler> start_compiler() { return std::make_unique<Compiler>(); }

}  // namespace gantry::cuda

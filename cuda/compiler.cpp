#include "cuda/compiler.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "base/lazy.hpp"
#include "base/os/shared_library.hpp"
#include "cuda/architecture.hpp"
#include "cuda/nvrtc.hpp"

namespace gantry::cuda {
namespace {

using backend::fail;
using backend::guarded;
using backend::Status;

/// What NVRTC is to compile for. A device gets a cubin where possible: a driver refuses PTX from a newer compiler than
/// itself, but not machine code.
std::string target_for(const backend::CompileRequest& request, const Nvrtc& nvrtc) {
  const std::optional<Architecture> asked = parse_architecture(request.architecture);
  if (!asked) {
    fail(ErrorCode::invalid_argument, "the architecture '", request.architecture,
         "' is unknown; use names such as sm_90, sm_90a and compute_80");
  }
  const std::span<const int> known = nvrtc.architectures();
  const auto above = std::ranges::upper_bound(known, asked->number);
  const bool older = above == known.begin();
  if (!older && *std::prev(above) == asked->number) {
    const bool cubin =
        request.output == ModuleFormat::cubin || (asked->machine_code && request.output != ModuleFormat::ptx);
    return text::join(cubin ? "sm_" : "compute_", asked->number, asked->suffix);
  }
  if (!older && request.output == ModuleFormat::automatic) return text::join("compute_", *std::prev(above));
  std::vector<std::string> names(known.size());
  std::ranges::transform(known, names.begin(), [](int number) { return text::join("sm_", number); });
  fail(ErrorCode::unsupported, nvrtc.version(), " cannot compile for ", request.architecture, ", only for ",
       text::list(names), "; set GANTRY_CUDA_ROOT to ", older ? "an older" : "a newer", " CUDA Toolkit");
}

/// PTX stays as it is, and is for the GPUs that its own `.target` allows.
backend::Compiled accept_ptx(const backend::Code& code) {
  for (std::string_view line : text::split(code.bytes, '\n')) {
    if (line = text::trim(line); !line.starts_with(".target")) continue;
    line.remove_prefix(std::min(line.find("sm_"), line.size()));
    if (const auto target = parse_architecture(line.substr(0, line.find_first_of(" \t,/"))))
      return {code, text::join("compute_", target->number, target->suffix)};
  }
  fail(ErrorCode::invalid_module, '\'', code.name, "' has no line such as .target sm_75");
}

class Compiler final : public backend::Compiler {
 public:
  explicit Compiler(backend::Cache& cache) : cache_(cache) {}

  Status version(std::string& version) noexcept override {
    return guarded([&] { version = nvrtc().version(); });
  }

  bool makes(ModuleFormat source, ModuleFormat output) const noexcept override {
    using enum ModuleFormat;
    if (source == ptx) return output == bundle;
    return source == cuda && (output == automatic || output == bundle || output == ptx || output == cubin);
  }

  bool has_dynamic_parallelism() const noexcept override { return true; }

  Status describe(ModuleFormat source, backend::Toolchain& toolchain) noexcept override {
    return guarded([&] {
      if (source == ModuleFormat::cuda) toolchain = toolkit_.get(cache_).toolchain;
      toolchain.identity += os::identity_of_library(reinterpret_cast<const void*>(&start_compiler));
    });
  }

  /// For a bundle, the fewest cubins that serve every GPU that NVRTC knows, and PTX for those to come.
  Status default_architectures(ModuleFormat source, ModuleFormat output,
                               std::vector<std::string>& architectures) noexcept override {
    return guarded([&] {
      if (source == ModuleFormat::ptx) {
        architectures = {"its own"};
        return;
      }
      int first_of_major = 0;
      for (const int number : nvrtc().architectures()) {
        if (number / 10 == first_of_major / 10) continue;
        first_of_major = number;
        architectures.push_back(text::join("sm_", number));
        if (output != ModuleFormat::bundle) return;
      }
      architectures.push_back(text::join("compute_", first_of_major));
    });
  }

  Status compile(const backend::CompileRequest& request, backend::Compiled& compiled) noexcept override {
    return guarded([&] {
      compiled = request.source.format == ModuleFormat::ptx ? accept_ptx(request.source)
                                                            : nvrtc().compile(request, target_for(request, nvrtc()));
    });
  }

  /// The devices run all that NVRTC makes.
  Status lower(backend::Code& /*code*/, ModuleFormat /*output*/,
               std::vector<backend::Refusal>& /*refusals*/) noexcept override {
    return {};
  }

 private:
  const Nvrtc& nvrtc() { return nvrtc_.get(toolkit_.get(cache_)); }

  backend::Cache& cache_;
  Lazy<Toolkit> toolkit_;
  Lazy<Nvrtc> nvrtc_;
};

}  // namespace

std::unique_ptr<backend::Compiler> start_compiler(backend::Cache& cache) { return std::make_unique<Compiler>(cache); }

}  // namespace gantry::cuda

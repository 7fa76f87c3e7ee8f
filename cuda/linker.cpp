#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <utility>

#include "base/os/system.hpp"
#include "cuda/jit.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

using backend::Code;
using backend::Failure;
using Kind = std::pair<ModuleFormat, CUjitInputType>;

constexpr auto& api = Vendor::api;

constexpr auto kinds = std::to_array<Kind>({{ModuleFormat::ptx, CU_JIT_INPUT_PTX},
                                            {ModuleFormat::cubin, CU_JIT_INPUT_CUBIN},
                                            {ModuleFormat::fatbin, CU_JIT_INPUT_FATBINARY},
                                            {ModuleFormat::object, CU_JIT_INPUT_OBJECT},
                                            {ModuleFormat::library, CU_JIT_INPUT_LIBRARY}});

/// One run of the driver's linker, within a scope.
class Link {
 public:
  Link(const Code& output, std::span<const Code> inputs) : jit_(output, JitArguments::Logs::kept) {
    CUlinkState state = nullptr;
    require(api.link_create(jit_.count(), jit_.names(), jit_.values(), &state), "starting the linker", output);
    state_.reset(state);
    for (const Code& input : inputs) add(input);
  }

  void add(const Code& input) {
    JitArguments& own = own_options_.emplace_back(input, JitArguments::Logs::elsewhere);
    const CUjitInputType kind = std::ranges::find(kinds, input.format, &Kind::first)->second;
    // Text comes with the zero that ends it.
    const std::size_t bytes = input.bytes.size() + (kind == CU_JIT_INPUT_PTX ? 1 : 0);
    require(api.link_add(state_.get(), kind, const_cast<char*>(input.bytes.c_str()), bytes, input.name.c_str(),
                         own.count(), own.names(), own.values()),
            text::join("linking '", input.name, '\''), input);
  }

  void complete(Code& output, std::string& log) {
    void* image = nullptr;
    std::size_t bytes = 0;
    require(api.link_complete(state_.get(), &image, &bytes), text::join("linking ", output.name), output);
    output.format = ModuleFormat::cubin;
    output.bytes.assign(static_cast<const char*>(image), bytes);
    log = jit_.information();
  }

 private:
  void require(CUresult result, std::string_view doing, const Code& code) const {
    if (result == CUDA_SUCCESS) return;
    ErrorDetails failure = jit_.failure(result, doing, code);
    // The driver has no code for a symbol that is missing or defined twice.
    const auto says = [&](std::string_view words) { return failure.log.find(words) != std::string::npos; };
    if (says("Undefined reference") || says("Multiple definition")) failure.code = ErrorCode::compilation_failed;
    throw Failure(std::move(failure));
  }

  JitArguments jit_;
  std::deque<JitArguments> own_options_;
  std::unique_ptr<CUlinkState_st, decltype(api.link_destroy)> state_{nullptr, api.link_destroy};
};

Code device_runtime(backend::Cache& cache, const ErrorDetails& without) {
  std::string path = "libcudadevrt.a";
  std::string reason = "there is no CUDA Toolkit";
  if (backend::guarded([&] { path = text::join(Toolkit(cache).folder, '/', path); }).ok()) {
    if (auto bytes = os::read_file(path, reason)) return {ModuleFormat::library, path, std::move(*bytes)};
  }
  throw Failure({ErrorCode::unavailable,
                 text::join("kernels that launch kernels need '", path, "': ", reason,
                            "; set GANTRY_CUDA_ROOT to a toolkit that has it, or give it to Device::link"),
                 {},
                 without.log});
}

class Linker final : public backend::Linker {
 public:
  explicit Linker(CUcontext context) : context_(context) {}

  bool takes(ModuleFormat format) const noexcept override {
    return std::ranges::count(kinds, format, &Kind::first) != 0;
  }

  backend::Status link(std::span<const Code> inputs, backend::Cache& cache, Code& linked,
                       std::string& log) noexcept override {
    const driver::Housekeeping<Vendor> scope(context_);
    backend::Status alone = backend::guarded([&] { Link(linked, inputs).complete(linked, log); });
    // Only on need, since the runtime may be missing, or newer than the driver.
    if (alone.ok() || alone.failure().log.find("__cudaCDP") == std::string::npos) return alone;
    return backend::guarded([&] {
      const Code runtime = device_runtime(cache, alone.failure());
      Link link(linked, inputs);
      link.add(runtime);
      link.complete(linked, log);
    });
  }

 private:
  CUcontext context_;
};

}  // namespace

std::unique_ptr<backend::Linker> Vendor::linker(Context context, const DeviceProperties& /*device*/) {
  return api.can_link() ? std::make_unique<Linker>(context) : nullptr;
}

}  // namespace gantry::cuda

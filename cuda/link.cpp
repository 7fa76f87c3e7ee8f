#include "cuda/link.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <utility>

#include "cuda/jit.hpp"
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

class Link {
 public:
  Link(const Code& output, std::span<const Code> inputs) : jit_(output, JitArguments::Logs::kept) {
    CUlinkState state = nullptr;
    require(api.link_create(jit_.count(), jit_.names(), jit_.values(), &state), "starting the linker", output);
    state_.reset(state);
    for (const Code& input : inputs) add(input);
  }

  std::string complete(Code& output) {
    void* image = nullptr;
    std::size_t bytes = 0;
    require(api.link_complete(state_.get(), &image, &bytes), text::join("linking ", output.name), output);
    output.format = ModuleFormat::cubin;
    output.bytes.assign(static_cast<const char*>(image), bytes);
    return std::string(jit_.information());
  }

 private:
  void add(const Code& input) {
    JitArguments& own = own_options_.emplace_back(input, JitArguments::Logs::elsewhere);
    const CUjitInputType kind = std::ranges::find(kinds, input.format, &Kind::first)->second;
    // Text comes with the zero that ends it.
    const std::size_t bytes = input.bytes.size() + (kind == CU_JIT_INPUT_PTX ? 1 : 0);
    require(api.link_add(state_.get(), kind, const_cast<char*>(input.bytes.c_str()), bytes, input.name.c_str(),
                         own.count(), own.names(), own.values()),
            text::join("linking '", input.name, '\''), input);
  }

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

}  // namespace

bool links(ModuleFormat format) noexcept { return std::ranges::count(kinds, format, &Kind::first) != 0; }

std::string run_linker(std::span<const Code> inputs, Code& output) { return Link(output, inputs).complete(output); }

}  // namespace gantry::cuda

#include <algorithm>
#include <bit>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "backends/driver/kernel.hpp"
#include "hip/vendor.hpp"

namespace gantry::hip {
namespace {

using backend::guarded;
using backend::Status;
using Housekeeping = driver::Housekeeping<Vendor>;

constexpr auto& api = Vendor::api;

class Module final : public backend::Module {
 public:
  Module(driver::Home<Vendor> context, const DeviceProperties& device, backend::Code code)
      : context_(context), device_(device), code_(std::move(code)) {
    const Housekeeping scope(context_);
    kernels_ = platform::load(module_, code_, device);
    own();
  }

  /// Borrows it. HIP cannot tell what it has.
  Module(driver::Home<Vendor> context, const DeviceProperties& device, hipModule_t module)
      : context_(context), device_(device), module_(module), is_wrapped_(true) {}

  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override { return driver::as_handle(module_); }
  Status take_over() noexcept override {
    return guarded([&] { own(); });
  }

  bool reflects() const noexcept override { return !is_wrapped_; }

  Status list_kernels(std::vector<std::string>& symbols) noexcept override {
    return guarded([&] {
      for (const platform::Signature& kernel : kernels_) symbols.push_back(kernel.symbol);
    });
  }

  Status find_kernel(const std::string& symbol, std::unique_ptr<backend::Kernel>& found) noexcept override {
    return guarded([&] {
      const auto kernel = std::ranges::find(kernels_, symbol, &platform::Signature::symbol);
      if (kernel == kernels_.end() && !is_wrapped_)
        backend::fail(ErrorCode::not_found, '\'', code_.name, "' has no kernel '", symbol, '\'');
      const Housekeeping scope(context_);
      hipFunction_t function = nullptr;
      check(api.module_function(&function, module_, symbol.c_str()), text::join("loading the kernel '", symbol, '\''));
      backend::KernelInfo declared;
      if (!is_wrapped_) declared = {.parameters = kernel->parameters, .fixed_block = kernel->fixed_block};
      found = std::make_unique<driver::Kernel<Vendor>>(context_, function, function, std::move(declared), device_);
    });
  }

  Status find_variable(const std::string& symbol, backend::Variable& variable) noexcept override {
    return guarded([&] {
      const Housekeeping scope(context_);
      hipDeviceptr_t address{};
      check(api.module_variable(&address, &variable.bytes, module_, symbol.c_str()), "finding a variable");
      variable.address = std::bit_cast<backend::Address>(address);
    });
  }

 private:
  void own() {
    owned_.set(context_, [this] { return api.module_unload(module_); });
  }

  driver::Home<Vendor> context_;
  const DeviceProperties& device_;
  /// ROCm keeps pointers into it.
  backend::Code code_;
  hipModule_t module_ = nullptr;
  std::vector<platform::Signature> kernels_;
  bool is_wrapped_ = false;
  driver::Owned<Vendor> owned_;
};

}  // namespace

std::unique_ptr<backend::Module> Vendor::load(driver::Home<Vendor> context, const DeviceProperties& device,
                                              const backend::Code& code) {
  return std::make_unique<Module>(context, device, code);
}

std::unique_ptr<backend::Module> Vendor::wrap_module(driver::Home<Vendor> context, const DeviceProperties& device,
                                                     backend::Handle handle) {
  return std::make_unique<Module>(context, device, std::bit_cast<hipModule_t>(handle));
}

}  // namespace gantry::hip

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "cuda/jit.hpp"
#include "cuda/launch.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

using backend::guarded;
using backend::Status;
using Housekeeping = driver::Housekeeping<Vendor>;

constexpr auto& api = Vendor::api;

/// The driver has nothing to tell of PTX that it finds in its own cache.
std::string uncached(std::string_view ptx) {
  return text::join(ptx.substr(0, ptx.find('\0')), "\n// ", std::chrono::system_clock::now().time_since_epoch().count(),
                    '\n');
}

/// A library rather than a module, since its kernels launch without a current context.
class Module final : public backend::Module {
 public:
  Module(driver::Home<Vendor> context, const DeviceProperties& device, const backend::Code& code)
      : context_(context), device_(device), jit_(code, JitArguments::Logs::kept) {
    const Housekeeping scope(context_);
    const std::string unique = code.jit.verbose && code.format == ModuleFormat::ptx ? uncached(code.bytes) : "";
    const std::string& image = unique.empty() ? code.bytes : unique;
    CUresult result =
        api.library_load(&library_, image.c_str(), jit_.names(), jit_.values(), jit_.count(), nullptr, nullptr, 0);
    if (result == CUDA_SUCCESS) {
      // Loading is lazy. Forcing it makes a bad module an error here, and not at some later call.
      result = api.library_module(&module_, library_);
      if (result == CUDA_SUCCESS) {
        owned_.set(context, [this] { return api.library_unload(library_); });
        return;
      }
      api.library_unload(library_);
    }
    throw backend::Failure(jit_.failure(result, text::join("loading '", code.name, '\''), code));
  }

  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override { return driver::as_handle(module_); }

  Status list_kernels(std::vector<std::string>& symbols) noexcept override {
    if (!api.can_reflect()) return {};
    return guarded([&] {
      const Housekeeping scope(context_);
      unsigned count = 0;
      check(api.library_kernel_count(&count, library_), "counting a module's kernels");
      std::vector<CUkernel> kernels(count);
      if (count != 0) check(api.library_kernels(kernels.data(), count, library_), "listing a module's kernels");
      for (CUkernel kernel : kernels) {
        const char* name = nullptr;
        check(api.kernel_name(&name, kernel), "reading a kernel's name");
        symbols.emplace_back(name);
      }
    });
  }

  Status find_kernel(const std::string& symbol, std::unique_ptr<backend::Kernel>& found) noexcept override {
    return guarded([&] {
      const Housekeeping scope(context_);
      CUkernel kernel = nullptr;
      CUfunction loaded = nullptr;
      check(api.library_kernel(&kernel, library_, symbol.c_str()), text::join("finding the kernel '", symbol, '\''));
      check(api.kernel_function(&loaded, kernel), text::join("loading the kernel '", symbol, '\''));
      // The function launches 50 ns sooner.
      found = make_kernel(context_, loaded, Vendor::reads_handles ? loaded : reinterpret_cast<CUfunction>(kernel),
                          {parameters_of(kernel, api.can_reflect() ? api.kernel_parameter : nullptr)}, device_);
    });
  }

  Status find_variable(const std::string& symbol, backend::Variable& variable) noexcept override {
    return guarded([&] {
      const Housekeeping scope(context_);
      CUdeviceptr address = 0;
      check(api.library_variable(&address, &variable.bytes, library_, symbol.c_str()), "finding a variable");
      variable.address = address;
    });
  }

  std::string_view log() const noexcept override { return jit_.information(); }

 private:
  CUcontext context_;
  const DeviceProperties& device_;
  JitArguments jit_;
  CUlibrary library_ = nullptr;
  CUmodule module_ = nullptr;
  driver::Owned<Vendor> owned_;
};

}  // namespace

std::unique_ptr<backend::Module> Vendor::load(driver::Home<Vendor> context, const DeviceProperties& device,
                                              const backend::Code& code) {
  return std::make_unique<Module>(context, device, code);
}

}  // namespace gantry::cuda

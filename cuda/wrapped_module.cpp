// A `CUmodule` that other code has loaded.

#include <bit>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda/launch.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

using backend::fail;
using backend::guarded;
using backend::Status;
using Housekeeping = driver::Housekeeping<Vendor>;

constexpr auto& api = Vendor::api;

/// The driver has no query for a function's context or library, but fills both in for a graph's node.
std::optional<CUDA_KERNEL_NODE_PARAMS> describe_as_node(CUfunction function, std::size_t most_parameter_bytes) {
  check(api.function_load(function), "loading a kernel");
  std::vector<std::byte> zeros(most_parameter_bytes);
  std::vector<void*> arguments(parameters_of(function, api.function_parameter).size(), zeros.data());
  CUDA_KERNEL_NODE_PARAMS launch{function, 1, 1, 1, 1, 1, 1, 0, arguments.data(), nullptr, nullptr, nullptr};
  CUgraph graph = nullptr;
  CUgraphNode node = nullptr;
  check(api.graph_create(&graph, 0), "creating a graph");
  const bool is_known = api.graph_add_launch(&node, graph, nullptr, 0, &launch) == CUDA_SUCCESS &&
                        api.get_launch_node(node, &launch) == CUDA_SUCCESS;
  api.graph_destroy(graph);
  return is_known ? std::optional(launch) : std::nullopt;
}

class WrappedModule final : public backend::Module {
 public:
  WrappedModule(driver::Home<Vendor> context, const DeviceProperties& device, CUmodule module)
      : context_(context), device_(device), module_(module) {}

  backend::Handle native_handle(std::uint32_t /*part*/) noexcept override { return driver::as_handle(module_); }

  Status take_over() noexcept override {
    return guarded([&] {
      const Housekeeping scope(context_);
      require_unloadable();
      owned_.set(context_, [this] { return api.module_unload(module_); });
    });
  }

  bool reflects() const noexcept override {
    return driver::has_all(api.module_function_count, api.module_functions, api.function_load, api.function_name,
                           api.function_parameter);
  }

  Status list_kernels(std::vector<std::string>& symbols) noexcept override {
    return guarded([&] {
      const Housekeeping scope(context_);
      for (CUfunction function : functions()) {
        const char* name = nullptr;
        check(api.function_name(&name, function), "reading a kernel's name");
        symbols.emplace_back(name);
      }
    });
  }

  Status find_kernel(const std::string& symbol, std::unique_ptr<backend::Kernel>& found) noexcept override {
    return guarded([&] {
      const Housekeeping scope(context_);
      CUfunction function = nullptr;
      check(api.module_function(&function, module_, symbol.c_str()), text::join("finding the kernel '", symbol, '\''));
      found = make_kernel(context_, function, function,
                          {parameters_of(function, reflects() ? api.function_parameter : nullptr)}, device_);
    });
  }

  Status find_variable(const std::string& symbol, backend::Variable& variable) noexcept override {
    return guarded([&] {
      const Housekeeping scope(context_);
      CUdeviceptr address = 0;
      check(api.module_variable(&address, &variable.bytes, module_, symbol.c_str()), "finding a variable");
      variable.address = address;
    });
  }

 private:
  std::vector<CUfunction> functions() const {
    unsigned count = 0;
    if (reflects()) check(api.module_function_count(&count, module_), "counting a module's kernels");
    std::vector<CUfunction> all(count);
    if (count != 0) check(api.module_functions(all.data(), count, module_), "listing a module's kernels");
    return all;
  }

  void require_unloadable() const {
    for (CUfunction function : functions()) {
      const auto node = describe_as_node(function, device_.limits.max_parameter_bytes);
      if (!node) continue;
      if (node->kern != nullptr)
        fail(ErrorCode::invalid_argument, "a module of the runtime or of a library cannot be adopted; borrow it");
      if (node->ctx != nullptr && node->ctx != context_.handle)
        fail(ErrorCode::invalid_argument, "the module to adopt is not of this device's context");
      return;
    }
    fail(ErrorCode::invalid_argument,
         "the driver does not tell whose this module is, so it cannot be adopted; borrow it");
  }

  driver::Home<Vendor> context_;
  const DeviceProperties& device_;
  CUmodule module_;
  driver::Owned<Vendor> owned_;
};

}  // namespace

std::unique_ptr<backend::Module> Vendor::wrap_module(driver::Home<Vendor> context, const DeviceProperties& device,
                                                     backend::Handle handle) {
  return std::make_unique<WrappedModule>(context, device, std::bit_cast<CUmodule>(handle));
}

}  // namespace gantry::cuda

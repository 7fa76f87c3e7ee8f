#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gantry/buffer.hpp>
#include <gantry/detail/arguments.hpp>
#include <gantry/detail/handles.hpp>
#include <gantry/device.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>
#include <gantry/kernel.hpp>
#include <gantry/lints.hpp>

namespace gantry {

struct KernelName {
  /// As in the source, without parameters. Overloads share it.
  std::string name{};
  std::string symbol{};

  friend bool operator==(const KernelName&, const KernelName&) = default;
};

/// Code loaded on a device.
class GANTRY_API Module {
 public:
  Module() noexcept = default;
  Module(Module&&) noexcept = default;
  Module& operator=(Module&&) noexcept = default;
  ~Module();

  explicit operator bool() const noexcept { return state_ != nullptr; }
  Device device() const noexcept;
  /// The compiler's warnings, and what the driver's assembler and linker have said.
  const std::string& log() const;
  /// What the lints warn of, be the code fresh, from the cache or from a bundle. None of it goes to the log callback.
  /// Valid as long as the module.
  std::span<const Finding> findings() const;

  /// Finds a kernel by its source name or its symbol ("main" in GLSL), and checks `Signature`, such as
  /// `void(int, const float*)`, against it: count and sizes always, types where the module tells them. A pointer to
  /// `const` is refused where the kernel is declared to write.
  template <class Signature>
  Kernel<Signature> kernel(std::string_view name, Location where = Location::current()) const {
    return Kernel<Signature>(find(name, Kernel<Signature>::types.data(), Kernel<Signature>::types.size(), where));
  }
  /// With no signature to choose among overloads, those need their symbols. Needs `Feature::kernel_reflection`.
  UntypedKernel kernel(std::string_view name, Location where = Location::current()) const;
  /// Sorted by symbol, with any that the device cannot run. Needs `Feature::kernel_reflection`.
  std::vector<KernelName> kernels(Location where = Location::current()) const;

  /// A `__device__` or `__constant__` variable that is not `static`, by its qualified name or its symbol, as one or
  /// more elements of `T`. Throws unless they fill it exactly. Each loaded module has its own, which lives as long as
  /// the module or any of its kernels, or a graph that uses it.
  template <detail::Element T>
  View<T> variable(std::string_view name, Location where = Location::current()) const& {
    return find_variable(name, sizeof(T), alignof(T), where).template as<T>(where);
  }
  /// A temporary module's would dangle.
  template <detail::Element T>
  void variable(std::string_view, Location = {}) const&& = delete;

 private:
  friend struct detail::Access;

  detail::KernelBase find(std::string_view name, const detail::ParameterType* types, std::size_t count,
                          Location where) const;
  View<std::byte> find_variable(std::string_view name, std::size_t size, std::size_t alignment, Location where) const;

  std::shared_ptr<detail::ModuleState> state_;
};

}  // namespace gantry

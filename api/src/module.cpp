#include <gantry/module.hpp>

#include <algorithm>

#include "api/src/backend.hpp"
#include "api/src/module_state.hpp"
#include "api/src/reclaim.hpp"
#include "base/os/system.hpp"
#include "compile/format.hpp"

namespace gantry {

using namespace detail;

namespace {

bool loads_directly(const DeviceState& device, ModuleFormat format) {
  return std::ranges::count(device.driver->capabilities().formats, format) != 0;
}

bool is_source(ModuleFormat format) { return format == ModuleFormat::cuda || format == ModuleFormat::glsl; }

[[noreturn]] void refuse_format(DeviceState& device, const backend::Code& code) {
  std::vector<std::string> taken;
  for (const ModuleFormat format : all_module_formats()) {
    if (Device(&device).supports(format)) taken.emplace_back(name(format));
  }
  fail(ErrorCode::unsupported, '\'', code.name, "' is in the format ", name(code.format), ", but ", device.label,
       " takes ", text::list(taken));
}

Module load(DeviceState& device, backend::Code code, const ModuleOptions& options) {
  check(compile::identify(code));
  reclaim_if_pending(device);
  auto state = std::make_unique<ModuleState>(device);
  state->name = code.name;

  if (!loads_directly(device, code.format)) {
    if (!is_source(code.format) || !device.backend.compiler().compiles(code.format)) refuse_format(device, code);
    backend::Code binary;
    check(device.backend.compiler().compile(
        {code, device.properties.architecture, options.defines, options.include_paths}, binary, state->log));
    code = std::move(binary);
  }
  with_room(device, [&] { return device.driver->load(code, state->module); });

  std::shared_ptr<ModuleState> shared(state.release(), &defer<ModuleState>);
  std::vector<std::string> symbols;
  device.check(shared->module->list_kernels(symbols));
  std::ranges::sort(symbols);
  for (std::string& symbol : symbols) shared->symbols.emplace_back(std::move(symbol));
  return Access::make<Module>(std::move(shared));
}

/// Needs the module's lock.
const KernelState& load_kernel(ModuleState& module, const Symbol& symbol) {
  if (const auto found = module.kernels.find(symbol.mangled); found != module.kernels.end()) return found->second;
  std::unique_ptr<backend::Kernel> kernel;
  with_room(module.device, [&] { return module.module->find_kernel(symbol.mangled, kernel); });

  const backend::KernelInfo& info = kernel->info();
  const DeviceLimits& limits = module.device.properties.limits;
  const auto fixed_or = [&](const Dim3& other) {
    const Dim3& fixed = info.fixed_block;
    return Dim3(fixed.x != 0 ? fixed.x : other.x, fixed.y != 0 ? fixed.y : other.y, fixed.z != 0 ? fixed.z : other.z);
  };
  KernelState state{&module.device,
                    std::move(kernel),
                    symbol.name,
                    limits.max_grid,
                    fixed_or({}),
                    fixed_or(limits.max_block),
                    info.max_block_threads,
                    limits.max_shared_bytes - std::min(info.static_shared_bytes, limits.max_shared_bytes)};
  return module.kernels.emplace(symbol.mangled, std::move(state)).first->second;
}

[[noreturn]] void refuse_name(const ModuleState& module, std::string_view asked) {
  constexpr std::size_t most_listed = 20;
  std::vector<std::string> names;
  for (const Symbol& symbol : module.symbols) {
    if (names.size() <= most_listed) names.push_back(names.size() < most_listed ? symbol.name : "and more");
  }
  fail(ErrorCode::not_found, '\'', module.name, "' has no kernel '", asked, "'; it has ",
       names.empty() ? "none" : text::list(names));
}

/// Among overloads, the signature chooses.
const KernelState& find_checked(ModuleState& module, std::string_view asked, std::span<const ParameterType> types) {
  std::vector<const KernelState*> matches;
  std::vector<std::string> symbols;
  std::vector<std::string> mismatches;
  for (const Symbol& symbol : module.symbols) {
    if (!symbol.is_called(asked)) continue;
    const KernelState& kernel = load_kernel(module, symbol);
    if (auto mismatch = find_mismatch(symbol, kernel.kernel->info().parameters, types)) {
      mismatches.push_back(std::move(*mismatch));
    } else {
      matches.push_back(&kernel);
      symbols.push_back(symbol.mangled);
    }
  }
  if (matches.size() == 1) return *matches.front();
  if (!matches.empty()) {
    fail(ErrorCode::signature_mismatch, "several kernels '", asked, "' in '", module.name,
         "' fit the signature; name one by its symbol: ", text::list(symbols));
  }
  if (mismatches.empty()) refuse_name(module, asked);
  fail(ErrorCode::signature_mismatch, "kernel '", asked, "' in '", module.name,
       "' does not fit the signature: ", text::list(mismatches, "; of another overload, "));
}

}  // namespace

bool Device::supports(ModuleFormat format) const {
  DeviceState& device = require(state_, "device");
  if (loads_directly(device, format)) return true;
  require_callable();
  const backend::Compiler* compiler = is_source(format) ? device.backend.try_compiler() : nullptr;
  return compiler != nullptr && compiler->compiles(format);
}

Module Device::load_module(std::string_view path, const ModuleOptions& options, Location where) const {
  return enter(where, [&] {
    DeviceState& device = usable(state_);
    std::string reason;
    auto contents = os::read_file(std::string(path), reason);
    if (!contents) fail(ErrorCode::not_found, "cannot read '", path, "': ", reason);
    return load(device, {options.format, std::string(path), std::move(*contents)}, options);
  });
}

Module Device::load_module(std::span<const std::byte> image, const ModuleOptions& options, Location where) const {
  return compile({reinterpret_cast<const char*>(image.data()), image.size()}, options, where);
}

Module Device::compile(std::string_view source, const ModuleOptions& options, Location where) const {
  return enter(where, [&] {
    return load(usable(state_), {options.format, options.name.empty() ? "source" : options.name, std::string(source)},
                options);
  });
}

Device Module::device() const noexcept { return Device(state_ ? &state_->device : nullptr); }

const std::string& Module::log() const { return require(state_, "module").log; }

KernelBase Module::find(std::string_view name, std::span<const ParameterType> types, Location where) const {
  return enter(where, [&] {
    ModuleState& module = require(state_, "module");
    const bool reflects = usable(&module.device).supports(Feature::kernel_reflection);
    if (!reflects) {
      detail::log(LogLevel::warning,
                  text::join("the signature of '", name, "' is not checked, since ", module.device.label,
                             " lacks Feature::kernel_reflection; update its driver"));
    }
    const std::lock_guard lock(module.mutex);
    const KernelState* kernel =
        reflects ? &find_checked(module, name, types) : &load_kernel(module, Symbol(std::string(name)));
    return Access::make<KernelBase>(std::shared_ptr<const KernelState>(state_, kernel));
  });
}

Device KernelBase::device() const noexcept { return Device(state_ ? state_->device : nullptr); }

const std::string& KernelBase::name() const { return require(state_, "kernel").name; }

}  // namespace gantry

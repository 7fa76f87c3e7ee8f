#include <gantry/module.hpp>

#include <algorithm>
#include <bit>

#include "api/src/code.hpp"
#include "api/src/link.hpp"
#include "api/src/module_lints.hpp"
#include "api/src/module_state.hpp"
#include "api/src/native.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/spelling.hpp"
#include "compile/format.hpp"

namespace gantry {

using namespace detail;

namespace {

backend::Code linked_alone(DeviceState& device, const backend::Code& code, std::string& log) {
  backend::Code linked{.name = text::join('\'', code.name, '\''), .line_info = code.line_info, .jit = code.jit};
  backend::Code part = code;
  part.jit = {};
  link(device, {&part, 1}, linked, log);
  backend::Code whole{linked.format, code.name, std::move(linked.bytes), code.line_info};
  // The linker passes on what it does not read of a damaged input.
  if (code.may_be_damaged) check(compile::identify(whole));
  return whole;
}

std::shared_ptr<ModuleState> with_symbols(std::unique_ptr<ModuleState> state) {
  std::shared_ptr<ModuleState> shared(state.release(), &defer<ModuleState>);
  std::vector<std::string> symbols;
  shared->device.check(shared->module->list_kernels(symbols));
  std::ranges::sort(symbols);
  for (std::string& symbol : symbols) shared->symbols.emplace_back(std::move(symbol));
  return shared;
}

bool reflects(const ModuleState& module) {
  return module.device.supports(Feature::kernel_reflection) && module.module->reflects();
}

void require_reflection(const ModuleState& module, std::string_view asked) {
  module.device.require_feature(Feature::kernel_reflection, asked);
  if (!reflects(module)) fail(ErrorCode::unsupported, asked, " needs kernel_reflection, which a wrapped module lacks");
}

std::shared_ptr<ModuleState> load(DeviceState& device, backend::Code code, const ModuleOptions& options) {
  Loadable loadable = prepare(device, std::move(code), options);
  reclaim_if_pending(device);
  auto state = std::make_unique<ModuleState>(device);
  state->name = loadable.code.name;
  state->log = std::move(loadable.log);
  state->findings = std::move(loadable.findings);
  for (auto& [asked, symbol] : loadable.instantiations)
    state->instantiations.emplace(plain_spelling(asked), std::move(symbol));
  const auto linked =
      options.dynamic_parallelism ? std::optional(linked_alone(device, loadable.code, state->log)) : std::nullopt;
  with_room(device, [&] { return device.driver->load(linked ? *linked : loadable.code, state->module); });
  append_log(state->log, state->module->log());
  if (loadable.awaits_lints) state->unlinted = std::move(loadable.code.bytes);
  return with_symbols(std::move(state));
}

/// The symbol, if the name is that of an instantiation.
std::string_view resolve(const ModuleState& module, std::string_view asked) {
  const auto found = module.instantiations.find(plain_spelling(asked));
  return found != module.instantiations.end() ? found->second : asked;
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
                    limits.max_grid,
                    fixed_or({}),
                    fixed_or(limits.max_block),
                    info.max_block_threads,
                    limits.max_shared_bytes - std::min(info.static_shared_bytes, limits.max_shared_bytes),
                    info.fixed_cluster,
                    symbol,
                    declared_types(symbol, info.parameters)};
  return module.kernels.emplace(symbol.mangled, std::move(state)).first->second;
}

[[noreturn]] void refuse_name(const ModuleState& module, std::string_view asked) {
  std::vector<std::string> names(module.symbols.size());
  std::ranges::transform(module.symbols, names.begin(), &Symbol::name);
  fail(ErrorCode::not_found, '\'', module.name, "' has no kernel '", asked, "'; it has ",
       list_of_kernels(std::move(names)), asked.ends_with('>') ? instantiation_advice : "");
}

/// At least one.
std::vector<const Symbol*> symbols_called(const ModuleState& module, std::string_view asked) {
  const std::string_view name = resolve(module, asked);
  std::vector<const Symbol*> found;
  for (const Symbol& symbol : module.symbols) {
    if (symbol.is_called(name)) found.push_back(&symbol);
  }
  if (found.empty()) refuse_name(module, asked);
  return found;
}

/// Among overloads, the signature chooses. One that the device cannot run does not hide the others.
const KernelState& find_checked(ModuleState& module, std::string_view asked, std::span<const ParameterType> types) {
  std::vector<const KernelState*> matches;
  std::vector<std::string> symbols;
  std::vector<std::string> mismatches;
  std::optional<ErrorDetails> refusal;
  for (const Symbol* symbol : symbols_called(module, asked)) {
    try {
      const KernelState& kernel = load_kernel(module, *symbol);
      if (auto mismatch = find_mismatch(*symbol, kernel.kernel->info().parameters, types)) {
        mismatches.push_back(std::move(*mismatch));
      } else {
        matches.push_back(&kernel);
        symbols.push_back(symbol->mangled);
      }
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported && error.code() != ErrorCode::limit_exceeded) throw;
      // If it may be the one that is meant, another that merely fits too must not run in its place.
      if (may_fit(*symbol, types)) throw;
      refusal = error.details();
    }
  }
  if (matches.empty() && refusal) throw Error(std::move(*refusal));
  if (matches.size() == 1) return *matches.front();
  if (!matches.empty()) {
    fail(ErrorCode::signature_mismatch, "several kernels '", asked, "' in '", module.name,
         "' fit the signature; name one by its symbol: ", text::list(symbols));
  }
  fail(ErrorCode::signature_mismatch, "kernel '", asked, "' in '", module.name,
       "' does not fit the signature: ", text::list(mismatches, "; of another overload, "));
}

/// A name with scopes is mangled, and any other is its own symbol.
std::string symbol_of_variable(std::string_view name) {
  const std::vector<std::string_view> parts = text::split(name, ':');
  if (parts.size() < 2) return std::string(parts.empty() ? name : text::trim(parts.front()));
  std::string symbol = "_ZN";
  for (const std::string_view part : parts) symbol += text::join(text::trim(part).size(), text::trim(part));
  return symbol + 'E';
}

}  // namespace

void detail::try_kernels(DeviceState& device, std::span<const std::byte> image, std::span<const std::string> names) {
  const std::shared_ptr<ModuleState> module = load(device, {.bytes = std::string(as_text(image))}, {});
  for (const std::string& name : names) {
    if (!device.supports(Feature::kernel_reflection)) {
      load_kernel(*module, Symbol(std::string(resolve(*module, name))));
      continue;
    }
    for (const Symbol* symbol : symbols_called(*module, name)) load_kernel(*module, *symbol);
  }
  if (!names.empty()) return;
  for (const Symbol& symbol : module->symbols) load_kernel(*module, symbol);
}

bool Device::supports(ModuleFormat format) const { return takes(require(state_, "device"), format); }

Module Device::load_module(std::string_view path, const ModuleOptions& options, Location where) const {
  return enter(where, [&] {
    DeviceState& device = usable(state_);
    return Access::make<Module>(load(device, read_code(path, options), options));
  });
}

Module Device::load_module(std::span<const std::byte> image, const ModuleOptions& options, Location where) const {
  return compile(as_text(image), options, where);
}

Module Device::compile(std::string_view source, const ModuleOptions& options, Location where) const {
  return enter(where, [&] {
    return Access::make<Module>(
        load(usable(state_), {options.format, options.name, std::string(source), options.line_info}, options));
  });
}

const ModuleOptions& detail::no_module_options() {
  static const auto* const none = new ModuleOptions;
  return *none;
}

Module::~Module() = default;

Device Module::device() const noexcept { return Device(state_ ? &state_->device : nullptr); }

const std::string& Module::log() const { return require(state_, "module").log; }

std::span<const Finding> Module::findings() const {
  ModuleState& module = require(state_, "module");
  const std::lock_guard lock(module.mutex);
  if (!module.unlinted.empty()) {
    module.findings = lint_ptx(module.unlinted, module.device.properties.architecture, {}, module.name);
    std::string().swap(module.unlinted);
  }
  return module.findings;
}

KernelBase Module::find(std::string_view name, const ParameterType* types, std::size_t count, Location where) const {
  const std::span signature(types, count);
  return enter("Module::kernel", where, [&] {
    ModuleState& module = require(state_, "module");
    const bool has_feature = usable(&module.device).supports(Feature::kernel_reflection);
    if (!reflects(module)) {
      detail::log(LogLevel::warning,
                  text::join("the signature of '", name, "' is not checked, since ", module.device.label,
                             has_feature ? " tells nothing of a wrapped module"
                                         : " lacks Feature::kernel_reflection; update its driver"));
    }
    const std::lock_guard lock(module.mutex);
    const KernelState* kernel = reflects(module) ? &find_checked(module, name, signature)
                                                 : &load_kernel(module, Symbol(std::string(resolve(module, name))));
    return Access::make<KernelBase>(std::shared_ptr<const KernelState>(state_, kernel));
  });
}

UntypedKernel Module::kernel(std::string_view name, Location where) const {
  return enter(where, [&] {
    ModuleState& module = require(state_, "module");
    module.device.require_healthy();
    require_reflection(module, "a kernel without a signature");
    const std::vector<const Symbol*> found = symbols_called(module, name);
    if (found.size() > 1) {
      std::vector<std::string> symbols(found.size());
      std::ranges::transform(found, symbols.begin(), &Symbol::mangled);
      fail(ErrorCode::signature_mismatch, '\'', module.name, "' has several kernels '", name,
           "'; give a signature, or name one by its symbol: ", text::list(symbols));
    }
    const std::lock_guard lock(module.mutex);
    return Access::make<UntypedKernel>(
        std::shared_ptr<const KernelState>(state_, &load_kernel(module, *found.front())));
  });
}

std::vector<KernelName> Module::kernels(Location where) const {
  return enter(where, [&] {
    const ModuleState& module = require(state_, "module");
    require_reflection(module, "listing a module's kernels");
    std::vector<KernelName> names(module.symbols.size());
    std::ranges::transform(module.symbols, names.begin(),
                           [](const Symbol& symbol) { return KernelName{symbol.name, symbol.mangled}; });
    return names;
  });
}

View<std::byte> Module::find_variable(std::string_view name, std::size_t size, std::size_t alignment,
                                      Location where) const {
  return enter("Module::variable", where, [&] {
    ModuleState& module = require(state_, "module");
    DeviceState& device = usable(&module.device);
    backend::Variable variable;
    // A driver would stop reading at a zero, and some take an empty name for a fault of the caller's.
    const bool is_name = !text::trim(name).empty() && name.find('\0') == std::string_view::npos;
    const backend::Status status = is_name ? module.module->find_variable(symbol_of_variable(name), variable)
                                           : backend::Status({ErrorCode::not_found});
    if (!status.ok() && status.failure().code == ErrorCode::not_found) {
      fail(ErrorCode::not_found, '\'', module.name, "' has no variable '", name,
           "'; it must be __device__ or __constant__, neither static nor const, and named with its namespaces");
    }
    device.check(status);
    if (variable.bytes % size != 0 || variable.address % alignment != 0) {
      fail(ErrorCode::signature_mismatch, "the variable '", name, "' in '", module.name, "' has ", variable.bytes,
           " bytes, and cannot be viewed as elements of size ", size, " and alignment ", alignment);
    }
    device.owners.add(variable.address, variable.bytes, state_);
    return View<std::byte>(Device(&device), std::bit_cast<std::byte*>(variable.address), variable.bytes);
  });
}

Module detail::wrap_module(Device device, const Foreign& module) {
  return enter(module.where, [&] {
    backend::NativeObjects& objects = objects_for(Access::state(device), module, "module");
    DeviceState& owner = *Access::state(device);
    reclaim_if_pending(owner);
    auto state = std::make_unique<ModuleState>(owner);
    state->name = "the wrapped module";
    owner.check(objects.wrap_module(module.handle, state->module));
    const std::shared_ptr<ModuleState> shared = with_symbols(std::move(state));
    take_over_if_owned(owner, *shared->module, module);
    return Access::make<Module>(shared);
  });
}

std::uint64_t detail::native_of(const Module& module, const Asking& asking) {
  return enter(asking.where, [&] {
    const ModuleState& state = require(Access::state(module), "module");
    return handle_of(state.device, state.module.get(), asking);
  });
}

std::uint64_t detail::native_of(const KernelBase& kernel, const Asking& asking) {
  return enter(asking.where, [&] {
    const KernelState& state = require(Access::state(kernel), "kernel");
    return handle_of(*state.device, state.kernel.get(), asking);
  });
}

}  // namespace gantry

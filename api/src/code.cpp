#include "api/src/code.hpp"

#include <algorithm>
#include <climits>

#include "api/src/backend.hpp"
#include "api/src/device_state.hpp"
#include "api/src/module_lints.hpp"
#include "base/os/system.hpp"
#include "compile/format.hpp"
#include "compile/integrity.hpp"
#include "compile/lints.hpp"
#include "compile/offload_bundle.hpp"

namespace gantry::detail {
namespace {

bool loads_directly(const DeviceState& device, ModuleFormat format) {
  return std::ranges::count(device.driver->capabilities().formats, format) != 0;
}

bool serves(const DeviceState& device, ModuleFormat format, Use use) {
  return use.linking ? device.driver->linker()->takes(format) : loads_directly(device, format);
}

bool has_compiler_for(DeviceState& device, ModuleFormat format) {
  return compile::is_source(format) && device.backend.compiler().makes(format, ModuleFormat::automatic);
}

[[noreturn]] void refuse_format(DeviceState& device, const backend::Code& code) {
  std::vector<std::string> taken;
  for (const ModuleFormat format : all_module_formats()) {
    if (takes(device, format)) taken.emplace_back(name(format));
  }
  backend::Linker* linker = device.driver->linker();
  const bool is_for_linker = linker != nullptr && linker->takes(code.format);
  fail(ErrorCode::unsupported, '\'', code.name, "' is in the format ", name(code.format), ", but ", device.label,
       " takes ", text::list(taken), is_for_linker ? "; give it to Device::link" : "");
}

Loadable from_image(compile::Image image, const std::string& name, const ModuleOptions& options) {
  Loadable loadable{{image.format, name, std::string(image.code), options.line_info || image.line_info}};
  loadable.findings = lint({&image, 1}, options.lints, name);
  for (const auto& [asked, symbol] : image.instantiations) loadable.instantiations.emplace_back(asked, symbol);
  check(compile::identify(loadable.code));
  return loadable;
}

Loadable from_bundle(DeviceState& device, compile::Bundle bundle, const ModuleOptions& options, Use use) {
  const std::string name(bundle.name);
  const bool needs_ptx = options.jit != JitOptions();
  const auto rating = [&](const compile::Image& image) {
    if (needs_ptx && image.format != ModuleFormat::ptx) return 0;
    const int rate = serves(device, image.format, use) ? device.driver->rate(image.architecture) : 0;
    return rate != 0 && use.assembling && image.format == ModuleFormat::ptx ? INT_MAX / 2 + rate : rate;
  };
  const auto best = std::ranges::max_element(bundle.images, {}, rating);
  if (best != bundle.images.end() && rating(*best) != 0) return from_image(std::move(*best), name, options);
  std::vector<std::string> held;
  held.reserve(bundle.images.size());
  for (const compile::Image& image : bundle.images) held.emplace_back(image.architecture);
  const auto is_for_other_use = [&](const compile::Image& image) {
    return device.driver->rate(image.architecture) != 0;
  };
  if (!needs_ptx && std::ranges::any_of(bundle.images, is_for_other_use) && device.driver->linker() != nullptr) {
    fail(ErrorCode::invalid_module, "the bundle '", name, "' is ",
         use.linking ? "not relocatable; compile it as that" : "relocatable; give it to Device::link");
  }
  if (needs_ptx) {
    fail(ErrorCode::invalid_module, "JIT options need PTX that ", device.label, " runs, but the bundle '", name,
         "' has code for ", text::list(held), "; add an architecture such as compute_80");
  }
  fail(ErrorCode::invalid_module, "the bundle '", name, "' has code for ", held.empty() ? "nothing" : text::list(held),
       ", but none that ", device.label, " runs; compile it for ", device.properties.architecture, " too");
}

std::string architecture_for(DeviceState& device, const ModuleOptions& options) {
  const std::string& own = device.properties.architecture;
  std::vector<std::string> asked = options.architectures;
  std::erase_if(asked, [&](const std::string& one) { return compile::backend_of(one) != compile::backend_of(own); });
  if (asked.empty()) return own;
  const auto best =
      std::ranges::max_element(asked, {}, [&](const std::string& one) { return device.driver->rate(one); });
  if (device.driver->rate(*best) != 0) return *best;
  fail(ErrorCode::unsupported, device.label, " does not run code for ", text::list(asked), "; add ", own,
       " to the architectures");
}

Loadable from_source(DeviceState& device, const backend::Code& code, const ModuleOptions& options, Use use) {
  compile::Built built = build(device.backend, code, options, architecture_for(device, options),
                               use.assembling ? ModuleFormat::ptx : ModuleFormat::automatic, use.linking);
  Loadable loadable = from_image(compile::image_of(built, options.instantiations), code.name, options);
  loadable.log = std::move(built.compiled.log);
  return loadable;
}

Loadable as_it_is(const DeviceState& device, backend::Code code, const ModuleOptions& options) {
  Loadable loadable{std::move(code)};
  const backend::Code& kept = loadable.code;
  if (kept.format == ModuleFormat::cubin && options.jit != JitOptions())
    fail(ErrorCode::invalid_argument, '\'', kept.name, "' is machine code, on which JIT options have no effect");
  const auto rate = [&](std::string_view architecture) { return device.driver->rate(architecture); };
  if (kept.format == ModuleFormat::fatbin && !compile::unpacks_intact(kept.bytes, rate))
    fail(ErrorCode::invalid_module, '\'', kept.name, "' has compressed code that is damaged");
  if (kept.format != ModuleFormat::ptx) {
    compile::require_no_denial(options.lints, kept.name);
  } else if (options.lints.empty()) {
    loadable.awaits_lints = true;
  } else {
    loadable.findings = lint_ptx(kept.bytes, device.properties.architecture, options.lints, kept.name);
  }
  return loadable;
}

Loadable choose(DeviceState& device, backend::Code code, const ModuleOptions& options, Use use) {
  const bool named = !code.name.empty();
  if (!named) code.name = "source";
  check(compile::identify(code));
  if (Watcher* found = watcher(); found != nullptr && code.format == ModuleFormat::cuda)
    code.line_info = code.line_info || found->wants_line_info();
  if (code.format == ModuleFormat::bundle) {
    compile::Bundle bundle = compile::read_bundle(code.bytes, code.name);
    if (named) bundle.name = code.name;
    return from_bundle(device, std::move(bundle), options, use);
  }
  if (code.format == ModuleFormat::offload_bundle && !use.linking && takes(device, code.format))
    return from_bundle(device, compile::read_offload_bundle(code.bytes, code.name), options, use);
  if (serves(device, code.format, use)) {
    code.may_be_damaged = true;
    return as_it_is(device, std::move(code), options);
  }
  if (use.linking && code.format != ModuleFormat::cuda && code.format != ModuleFormat::hip)
    fail(ErrorCode::unsupported, '\'', code.name, "' is in the format ", name(code.format), ", which ", device.label,
         " does not link");
  if (!has_compiler_for(device, code.format)) refuse_format(device, code);
  return from_source(device, code, options, use);
}

}  // namespace

backend::Code read_code(std::string_view path, const ModuleOptions& options) {
  std::string reason;
  auto contents = os::read_file(std::string(path), reason);
  if (!contents) fail(ErrorCode::not_found, "cannot read '", path, "': ", reason);
  return {options.format, std::string(path), std::move(*contents), options.line_info};
}

compile::Built build(Backend& backend, const backend::Code& source, const ModuleOptions& options,
                     std::string_view architecture, ModuleFormat output, bool relocatable) {
  try {
    return compile::build(backend.compiler(), cache(),
                          {.source = source,
                           .architecture = architecture,
                           .output = output,
                           .defines = options.defines,
                           .include_paths = options.include_paths,
                           .fast_math = options.fast_math,
                           .instantiations = options.instantiations,
                           .relocatable = relocatable},
                          compile::listings_for(options.lints));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unavailable) throw;
    fail(ErrorCode::unavailable, '\'', source.name, "' is in the format ", name(source.format), ", and the ",
         backend.name(), " backend's compiler for that cannot start: ", error.message());
  }
}

bool has_jit_options(const DeviceState& device, const JitOptions& options) {
  if (options == JitOptions()) return false;
  device.require_feature(Feature::jit_options, "any JIT option");
  if (const int level = options.optimization_level.value_or(0); level < 0 || level > 4)
    fail(ErrorCode::invalid_argument, "the optimization level ", level, " is not one of 0 to 4");
  return true;
}

Loadable prepare(DeviceState& device, backend::Code code, const ModuleOptions& options, Use use) {
  if (options.dynamic_parallelism) device.require_feature(Feature::dynamic_parallelism, "launching from a kernel");
  use.linking = use.linking || options.dynamic_parallelism;
  use.assembling = has_jit_options(device, options.jit) || use.assembling;
  Loadable loadable = choose(device, std::move(code), options, use);
  loadable.code.jit = options.jit;
  loadable.code.constants = options.constants;
  if (!options.constants.empty() && loadable.code.format != ModuleFormat::spirv) {
    fail(ErrorCode::invalid_argument, '\'', loadable.code.name,
         "' is neither GLSL nor SPIR-V, so it has no specialization constants; use defines or templates");
  }
  return loadable;
}

bool takes(DeviceState& device, ModuleFormat format) {
  if (format == ModuleFormat::offload_bundle) return loads_directly(device, ModuleFormat::code_object);
  if (format == ModuleFormat::bundle || loads_directly(device, format)) return true;
  require_callable();
  backend::Toolchain toolchain;
  return device.backend.try_compiler() != nullptr && has_compiler_for(device, format) &&
         device.backend.compiler().describe(format, toolchain).ok();
}

}  // namespace gantry::detail

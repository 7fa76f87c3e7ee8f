#include "compile/build.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/os/file.hpp"
#include "base/os/shared_library.hpp"
#include "compile/format.hpp"
#include "compile/host_code.hpp"
#include "compile/includes.hpp"

namespace gantry::compile {
namespace {

using backend::Compiled;
using backend::CompileRequest;
using namespace std::string_view_literals;

void check(const backend::Status& status) {
  if (!status.ok()) throw Error(std::move(status.failure()));
}

void require(bool valid, std::string_view what, std::string_view value, std::string_view advice) {
  if (!valid) throw Error({ErrorCode::invalid_argument, text::join("the ", what, " '", value, "' ", advice)});
}

/// Each becomes one argument of a compiler, or a part of one line of source.
void check_options(const CompileRequest& request) {
  const auto is_one_line = [](std::string_view text) { return text.find_first_of("\r\n\0"sv) == std::string::npos; };
  for (const std::string& define : request.defines) {
    const std::string start = text::lower(define.substr(0, 1));
    require((start == "_" || (start >= "a" && start <= "z")) && is_one_line(define), "define", define,
            "must be NAME or NAME=VALUE, on one line");
  }
  for (const std::string& folder : request.include_paths) {
    require(!folder.empty() && folder.find('\0') == std::string::npos, "include path", folder,
            "names no folder; use . for the working directory");
  }
  for (const std::string& instance : request.instantiations) {
    require(!text::trim(instance).empty() && is_one_line(instance), "instantiation", instance,
            "must name a kernel on one line, as reduce<float, 256> does");
  }
}

Digest key_for(const CompileRequest& request, const backend::Toolchain& toolchain, const Includes& includes,
               Listings listings) {
  static const std::string* const core = new std::string(os::identity_of_library(&bundle_magic));
  const backend::Code& source = request.source;
  return Hasher()
      .add("compiled", *core, toolchain.identity, request.architecture, name(request.output))
      .add(name(source.format), source.name, source.bytes, source.line_info, includes.digest)
      .add(request.defines, request.include_paths, request.fast_math, request.instantiations, request.relocatable)
      .add(listings.verbose_output, listings.assembly_dump)
      .digest();
}

// An entry is a bundle of two images, the second of which holds the log.
void store(backend::Cache& cache, const Digest& key, const CompileRequest& request, const Built& built) {
  cache.put(key, write_bundle({{}, {image_of(built, request.instantiations), {.code = built.compiled.log}}}));
}

Built restore(std::string_view entry, const backend::Code& source) {
  Bundle bundle = read_bundle(entry, "in the cache");
  Image& image = bundle.images.at(0);
  Compiled compiled;
  compiled.code = {image.format, source.name, std::string(image.code), image.line_info};
  compiled.architecture = image.architecture;
  for (const Instantiation& instance : image.instantiations) compiled.symbols.emplace_back(instance.symbol);
  compiled.log = bundle.images.at(1).code;
  return {std::move(compiled), std::move(image.survey)};
}

Built compile_afresh(backend::Compiler& compiler, const CompileRequest& request, const backend::Toolchain& toolchain,
                     Listings listings) {
  Built built;
  const backend::Status status = compiler.compile(request, built.compiled);
  if (!status.ok()) blame_host_code(status.failure(), request.source, toolchain);
  check(status);
  const backend::Evidence evidence = std::exchange(built.compiled.evidence, {});
  const backend::Code& code = built.compiled.code;
  const std::string& ptx = code.format == ModuleFormat::ptx ? code.bytes : evidence.ptx;
  if (!ptx.empty()) built.survey = survey_of(ptx, listings, evidence, toolchain.system_folders);
  if (code.format == ModuleFormat::code_object) built.survey = survey_of(evidence.reports, listings);
  return built;
}

}  // namespace

Built build(backend::Compiler& compiler, backend::Cache& cache, CompileRequest request, Listings listings) {
  check_options(request);
  request.verbose = listings.verbose_output;
  request.assembly = listings.assembly_dump;
  std::vector<std::string> folders(request.include_paths.size());
  std::ranges::transform(request.include_paths, folders.begin(), &os::absolute_path);
  request.include_paths = folders;

  backend::Toolchain toolchain;
  check(compiler.describe(request.source.format, toolchain));
  const auto scan = [&] {
    return is_source(request.source.format) ? find_includes(request, toolchain, cache) : Includes();
  };
  Includes includes = scan();
  const Digest key = key_for(request, toolchain, includes, listings);
  const std::optional<std::string> entry = includes.repeatable ? cache.get(key) : std::nullopt;
  request.clean_headers = includes.clean_headers;
  Built built = entry ? restore(*entry, request.source) : compile_afresh(compiler, request, toolchain, listings);
  // If a header was saved meanwhile, there is no telling which version the compiler read.
  if (!entry && includes.repeatable && scan().digest == includes.digest) store(cache, key, request, built);
  built.headers = std::move(includes.files);
  built.unfollowed_macro = std::move(includes.unfollowed_macro);
  return built;
}

Image image_of(const Built& built, std::span<const std::string> instantiations) {
  const Compiled& compiled = built.compiled;
  Image image{compiled.architecture, compiled.code.format, compiled.code.line_info, {},
              compiled.code.bytes,   built.survey};
  for (std::size_t i = 0; i < compiled.symbols.size(); ++i)
    image.instantiations.push_back({instantiations[i], compiled.symbols[i]});
  return image;
}

std::string_view backend_of(std::string_view architecture) {
  constexpr auto families = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"sm_", "cuda"}, {"compute_", "cuda"}, {"gfx", "hip"}, {"vulkan", "vulkan"}});
  const auto* found =
      std::ranges::find_if(families, [&](const auto& family) { return architecture.starts_with(family.first); });
  require(found != families.end(), "architecture", architecture,
          "is no backend's; use names such as sm_90, compute_80, gfx942 and vulkan");
  return found->second;
}

}  // namespace gantry::compile

#include "vulkan/compiler/clang.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "backends/clang/dialect.hpp"
#include "backends/clang/driving.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"
#include "vulkan/compiler/remarks.hpp"

namespace gantry::vulkan {
namespace {

using backend::CompileRequest;
using backend::fail;
using clang::in_clangs_dialect;

constexpr int oldest_major = 19;
/// The last of the names clang-19, clang-20, ... that is tried.
constexpr int newest_major = 40;
constexpr std::string_view instance_prefix = "__gantry_instance_";
/// What clang calls the line that makes an instance, with the instance after it.
constexpr std::string_view instance_file = "instantiation of ";
constexpr std::size_t nowhere = std::string_view::npos;

/// "19.1.7"; empty if the program is no clang.
std::string version_of(const std::string& program, backend::Cache& cache) {
  const Digest key = Hasher().add("clang version", program, os::identity_of_file(program)).digest();
  if (std::optional<std::string> known = cache.get(key)) return std::move(*known);
  const std::string output = os::run({.words = {program, "--version"}}).output;
  constexpr std::string_view before = "clang version ";
  const std::size_t at = output.find(before);
  if (at == nowhere) return {};
  const std::size_t start = at + before.size();
  std::string version = output.substr(start, output.find_first_of(" \n", start) - start);
  cache.put(key, version);
  return version;
}

std::vector<std::string> options_for(const CompileRequest& request, const backend::Toolchain& toolchain) {
  // The machine's own CUDA stays out.
  std::vector<std::string> options{"--no-default-config",
                                   "-x",
                                   "cuda",
                                   "--cuda-device-only",
                                   "-nocudainc",
                                   "-nocudalib",
                                   "--cuda-path=/nonexistent",
                                   "--cuda-gpu-arch=sm_75",
                                   "--cuda-feature=+ptx71",
                                   "-S",
                                   "-fno-crash-diagnostics"};
  std::ranges::move(clang::dialect_options(request, toolchain), std::back_inserter(options));
  // A device may take a denormal for zero, so clang must not turn a test of a number's bits into one of its value.
  options.insert(options.end(), {"-Xclang", "-fdenormal-fp-math=dynamic", "-Xclang", "-fdenormal-fp-math-f32=dynamic"});
  // Always with lines, since a refusal names one.
  options.insert(options.end(), {"-gline-directives-only", "-fdebug-compilation-dir=."});
  for (const std::string& folder : toolchain.system_folders) options.insert(options.end(), {"-isystem", folder});
  if (request.relocatable) options.emplace_back("-fgpu-rdc");
  if (request.verbose) std::ranges::move(remark_options(), std::back_inserter(options));
  // No flushing of denormals, which takes extra instructions on Vulkan.
  if (request.fast_math)
    options.insert(options.end(), {"-mllvm", "-nvptx-prec-divf32=0", "-mllvm", "-nvptx-prec-sqrtf32=0"});
  for (const std::string& define : request.defines) {
    if (backend::configures_toolchain(define)) options.push_back("-D" + define);
  }
  for (const std::string& folder : request.include_paths) options.push_back("-I" + folder);
  options.insert(options.end(), {"-", "-o", "-"});
  return options;
}

/// Taking a kernel's address instantiates it, and leaves its symbol in the PTX as the value of a variable.
std::string source_for(const CompileRequest& request) {
  std::string source = text::line_directive("defines") + define_lines(request);
  // Every name that starts with "./" will be given the source's folder.
  const std::string& name = request.source.name;
  source += text::line_directive(name.starts_with("./") ? '.' + name.substr(name.rfind('/')) : name);
  source += in_clangs_dialect(request.source.bytes);
  for (std::size_t i = 0; i < request.instantiations.size(); ++i) {
    source += text::join('\n', text::line_directive(text::join(instance_file, request.instantiations[i])),
                         "__device__ __attribute__((__used__)) auto* ", instance_prefix, i, " = ",
                         request.instantiations[i], ";\n");
  }
  return source;
}

/// Removes those variables, which are declared as in ".visible .global .align 8 .u64 NAME = SYMBOL;".
std::vector<std::string> take_symbols(const CompileRequest& request, std::string& ptx) {
  std::vector<std::string> symbols;
  while (symbols.size() < request.instantiations.size()) {
    const std::string before = text::join(' ', instance_prefix, symbols.size(), " = ");
    const std::size_t at = ptx.find(before);
    const std::size_t end = ptx.find(';', at);
    std::string symbol = end != nowhere ? ptx.substr(at + before.size(), end - at - before.size()) : "";
    if (ptx.find(text::join(".entry ", symbol, '(')) == nowhere)
      throw backend::Failure(clang::no_kernel(request, symbols.size()));
    const std::size_t start = ptx.rfind('\n', at) + 1;
    ptx.erase(start, end + 1 - start);
    symbols.push_back(std::move(symbol));
  }
  return symbols;
}

/// clang puts its working directory, ".", before each relative name.
void restore_file_names(std::string& ptx) {
  for (std::size_t at = 0; (at = ptx.find("\n\t.file\t", at + 1)) != nowhere;) {
    const std::size_t quote = ptx.find('"', at);
    if (quote != nowhere && ptx.compare(quote + 1, 2, "./") == 0) ptx.erase(quote + 1, 2);
  }
}

/// Has clang read each of these headers from the attachment after this one. It understands no UTF-16.
std::string overlay_for(std::span<const backend::CleanHeader> headers) {
  std::vector<std::string> entries;
  for (const backend::CleanHeader& header : headers) {
    entries.push_back(text::join(R"({"type": "file", "name": )", text::quoted(header.path),
                                 R"(, "external-contents": ")", os::path_of_attachment(entries.size() + 1), "\"}"));
  }
  return text::join(R"({"version": 0, "use-external-names": false, "roots": [)", text::list(entries), "]}");
}

os::Finished run_with(os::Command command, std::span<const backend::CleanHeader> headers) {
  const std::string overlay = overlay_for(headers);
  if (!headers.empty()) {
    command.words.insert(command.words.end(), {"-ivfsoverlay", os::path_of_attachment(0)});
    command.attachments.emplace_back(overlay);
    for (const backend::CleanHeader& header : headers) command.attachments.emplace_back(header.text);
  }
  return os::run(command);
}

/// Few headers need `in_clangs_dialect`, so it is tried only on those that clang has complained of. Returns whether
/// there is a new one.
bool add_reworded_headers(std::vector<backend::CleanHeader>& headers, std::string_view log, const std::string& folder) {
  const std::size_t before = headers.size();
  for (std::string_view line : text::split(log, '\n')) {
    const std::size_t end = std::min(line.find(": error: "), line.find(": note: "));
    if (end == nowhere) continue;
    line = line.substr(0, line.substr(0, end).rfind(':'));
    const std::string path = std::filesystem::path(folder) / line.substr(0, line.rfind(':'));
    std::string reason;
    const bool is_known = std::ranges::count(headers, path, &backend::CleanHeader::path) != 0;
    const std::string saved = is_known ? "" : text::clean_source(os::read_file(path, reason).value_or(""));
    if (std::string reworded = in_clangs_dialect(saved); reworded != saved)
      headers.push_back({path, std::move(reworded)});
  }
  return headers.size() != before;
}

/// clang ran in the source's folder, and so calls the headers there "./NAME".
std::string with_folder(std::string_view log, std::string_view folder) {
  std::string result;
  for (std::string_view line : text::split(log, '\n')) {
    if (constexpr std::string_view from = "In file included from "; line.starts_with(from)) {
      result += from;
      line.remove_prefix(from.size());
    }
    result += line.starts_with("./") ? text::join(folder, line.substr(2), '\n') : text::join(line, '\n');
  }
  return result;
}

}  // namespace

Clang::Clang(backend::Cache& cache) : home_(os::folder_of_library(&instance_prefix)) {
  const std::string chosen = os::environment("GANTRY_CLANG");
  std::string found =
      chosen.empty() ? "there is none on PATH" : text::join("GANTRY_CLANG, '", chosen, "', is no program");
  const auto accept = [&](const std::string& name) {
    program_ = os::find_program(name);
    if (program_.empty()) return false;
    version_ = version_of(program_, cache);
    found = text::join('\'', program_, "' is ", version_.empty() ? "not clang" : "version " + version_);
    std::string_view digits = version_;
    return text::take_number(digits).value_or(0) >= oldest_major;
  };
  for (int major = oldest_major; chosen.empty() && major <= newest_major; ++major) {
    if (accept(text::join("clang-", major))) return;
  }
  if (accept(chosen.empty() ? "clang" : chosen)) return;
  fail(ErrorCode::unavailable, "CUDA C++ for Vulkan needs clang ", oldest_major, " or later, but ", found,
       "; install clang-", oldest_major, ", set GANTRY_CLANG to one, or load a bundle that `gantry compile` has made");
}

backend::Toolchain Clang::toolchain() const {
  return clang::dialect_toolchain(text::join(os::identity_of_file(program_), ' ', version_), home_);
}

backend::Compiled Clang::compile(const CompileRequest& request) const {
  const std::string& name = request.source.name;
  const std::string source = source_for(request);
  // Quoted includes of standard input are looked for in the working directory.
  os::Command command{.words = {program_},
                      .folder = os::folder_for_includes(name),
                      .input = source,
                      .hidden_variables = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"}};
  const std::string folder = name.substr(0, name.rfind('/') + 1);
  command.words.push_back("-ffile-prefix-map=./=" + folder);
  const backend::Toolchain headers = toolchain();
  std::ranges::move(options_for(request, headers), std::back_inserter(command.words));

  std::vector<backend::CleanHeader> replaced;
  for (const auto& [path, text] : request.clean_headers) replaced.push_back({path, in_clangs_dialect(text)});
  os::Finished finished = run_with(command, replaced);
  while (finished.output.empty() && add_reworded_headers(replaced, finished.errors, command.folder))
    finished = run_with(command, replaced);
  if (finished.output.empty() && clang::may_compile_without_deferring(finished.errors)) {
    std::erase(command.words, clang::defers_errors);
    if (os::Finished strict = run_with(command, replaced); !strict.output.empty()) finished = std::move(strict);
  }
  backend::Evidence evidence;
  if (request.verbose) evidence.reports = take_remarks(finished.errors, headers);
  std::string log = with_folder(finished.errors, folder);
  const int status = finished.status.value_or(log.find("error: ") != nowhere ? 1 : 0);
  if (status != 0 || finished.output.empty()) {
    ErrorDetails failure{ErrorCode::compilation_failed,
                         text::join('\'', name, "' does not compile"),
                         {status, text::join("exit status ", status), "reported by clang " + version_},
                         std::move(log)};
    clang::locate_error(failure);
    if (failure.file.starts_with(instance_file)) {
      failure.message = text::join("the instantiation '", failure.file.substr(instance_file.size()),
                                   "' names no single kernel of '", name, "'; check its name and template arguments");
    }
    throw backend::Failure(std::move(failure));
  }
  restore_file_names(finished.output);
  std::vector<std::string> symbols = take_symbols(request, finished.output);
  return {.code = {ModuleFormat::ptx, name, std::move(finished.output), request.source.line_info},
          .symbols = std::move(symbols),
          .log = std::move(log),
          .evidence = std::move(evidence)};
}

}  // namespace gantry::vulkan

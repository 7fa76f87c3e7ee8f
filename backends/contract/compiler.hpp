#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/contract/module.hpp"

namespace gantry::backend {

/// What the core must know of a compiler to tell whether it would make the same code again.
struct Toolchain {
  /// Changes with the compiler, and with the plugin that drives it.
  std::string identity{};
  /// Searched after the request's include paths.
  std::vector<std::string> system_folders{};
  /// The paths of the headers that come before every source.
  std::vector<std::string> preludes{};
};

/// What nvcc gives a source without an include; under a plugin's folder.
constexpr std::string_view implied_header = "/standard/gantry_standard/implied.h";

/// The path of a header that is installed beside the plugin in `folder`.
inline std::string installed_header(std::string_view folder, std::string_view name) {
  std::string path = text::join(folder, name);
  if (std::error_code unreadable; std::filesystem::is_regular_file(path, unreadable)) return path;
  fail(ErrorCode::unavailable, "the device header '", path, "' is missing; keep its folder beside the plugin");
}

/// A header that compilers would misread as it is saved, and its text after `text::clean_source`.
struct CleanHeader {
  /// Absolute. A file has an entry for each way in which it is reached.
  std::string path;
  std::string text;
};

struct CompileRequest {
  /// Its name gives the folder of quoted includes.
  const Code& source;
  /// One of the backend's.
  std::string_view architecture;
  /// `automatic` asks for any code that a device of the architecture loads, and `bundle` for just what its name says.
  ModuleFormat output = ModuleFormat::automatic;
  /// "NAME" or "NAME=VALUE".
  std::span<const std::string> defines{};
  /// Absolute.
  std::span<const std::string> include_paths{};
  bool fast_math = false;
  /// Each names one instance of a template kernel, as C++ would at the end of the source.
  std::span<const std::string> instantiations{};
  /// Whether `KernelReport::text` is wanted.
  bool verbose = false;
  /// Whether `KernelReport::assembly` is.
  bool assembly = false;
  std::span<const CleanHeader> clean_headers{};
  /// For a `Linker`.
  bool relocatable = false;
};

/// Whether a define is meant for the compiler's own headers too, and so must also be one of its options.
inline bool configures_toolchain(std::string_view define) {
  return define.starts_with('_') || define.substr(0, define.find('=')) == "NDEBUG";
}

/// The request's defines, as source. As options they would come before the headers that a compiler puts in front of the
/// source, and one such as T=float or width=8 would rewrite those.
inline std::string define_lines(const CompileRequest& request) {
  std::string lines;
  for (const std::string_view define : request.defines) {
    const std::size_t equals = define.find('=');
    // The empty line is for a value that ends in a backslash.
    lines += text::join("#define ", define.substr(0, equals), ' ',
                        equals == std::string_view::npos ? "1" : define.substr(equals + 1), "\n\n");
  }
  return lines;
}

/// What a compiler says of one kernel, with the functions that it calls.
struct KernelReport {
  std::string symbol;
  /// All that a thread keeps in memory. Known once registers are assigned, as is the next.
  std::optional<std::size_t> stack_bytes{};
  std::size_t spilled_bytes = 0;
  std::string text{};

  // Only from a compiler that makes no PTX, which the lints would read for these.
  std::size_t double_instructions = 0;
  bool has_open_stack = false;
  std::string assembly{};
};

/// What the lints read.
struct Evidence {
  /// The PTX behind the code, if that is machine code.
  std::string ptx{};
  /// If the vendor's math functions have put rare paths into the PTX that would pass for the kernel's own doing: the
  /// same source without them.
  std::string plain_ptx{};
  /// For a code object, of every kernel.
  std::vector<KernelReport> reports{};
};

struct Compiled {
  /// In a format that the backend's devices load.
  Code code{};
  /// What `Device::rate` is asked about.
  std::string architecture{};
  /// One for each instantiation.
  std::vector<std::string> symbols{};
  /// The warnings.
  std::string log{};
  Evidence evidence{};
};

struct Refusal {
  std::string symbol;
  ErrorDetails reason;
};

/// Needs no device and no driver. Thread-safe. The tools behind it start only when they have work, since a load that
/// the cache serves should not wait for them; one that is missing is `ErrorCode::unavailable`.
class Compiler : public Object {
 public:
  virtual Status version(std::string& version) noexcept = 0;
  /// Whether the backend has a way from one format to the other, be the tool for it installed or not.
  virtual bool makes(ModuleFormat source, ModuleFormat output) const noexcept = 0;

  /// Whether its relocatable kernels may launch kernels.
  virtual bool has_dynamic_parallelism() const noexcept { return false; }

  // These are only asked of what it `makes`.
  virtual Status describe(ModuleFormat source, Toolchain& toolchain) noexcept = 0;
  /// What to compile for when none is named: one, unless the output is a bundle.
  virtual Status default_architectures(ModuleFormat source, ModuleFormat output,
                                       std::vector<std::string>& architectures) noexcept = 0;
  virtual Status compile(const CompileRequest& request, Compiled& compiled) noexcept = 0;

  /// For compiled code that devices lower further: finds the kernels that none of them could run, and, if `output` is
  /// the lower format, replaces the code with the other kernels in that.
  virtual Status lower(Code& code, ModuleFormat output, std::vector<Refusal>& refusals) noexcept = 0;
};

}  // namespace gantry::backend

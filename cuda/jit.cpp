#include "cuda/jit.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

/// The assembler writes "ptxas application ptx input, line 12; error   : ...".
void locate_error(ErrorDetails& failure, const std::string& file) {
  constexpr std::string_view before = ", line ";
  for (std::string_view line : text::split(failure.log, '\n')) {
    const std::size_t at = line.find(before);
    if (at == std::string_view::npos) continue;
    line.remove_prefix(at + before.size());
    const auto number = text::take_number(line);
    if (!number || line.starts_with("; warning")) continue;
    failure.file = file;
    failure.line = *number;
    return;
  }
}

}  // namespace

JitArguments::JitArguments(const backend::Code& code, Logs logs) {
  const JitOptions& options = code.jit;
  if (logs == Logs::kept) {
    information_.resize(options.verbose ? mebibyte : 4 * kibibyte);
    errors_.resize(16 * kibibyte);
    add(CU_JIT_INFO_LOG_BUFFER, std::bit_cast<std::uintptr_t>(information_.data()));
    add(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, information_.size());
    add(CU_JIT_ERROR_LOG_BUFFER, std::bit_cast<std::uintptr_t>(errors_.data()));
    add(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, errors_.size());
  }
  if (options.optimization_level) add(CU_JIT_OPTIMIZATION_LEVEL, static_cast<unsigned>(*options.optimization_level));
  if (options.max_registers != 0) add(CU_JIT_MAX_REGISTERS, options.max_registers);
  if (options.load_caching != LoadCaching::automatic) {
    add(CU_JIT_CACHE_MODE,
        options.load_caching == LoadCaching::all_levels ? CU_JIT_CACHE_OPTION_CA : CU_JIT_CACHE_OPTION_CG);
  }
  if (options.debug_info) add(CU_JIT_GENERATE_DEBUG_INFO, 1);
  if (code.line_info && !options.debug_info) add(CU_JIT_GENERATE_LINE_INFO, 1);
  if (options.verbose) add(CU_JIT_LOG_VERBOSE, 1);
  for (const auto& [name, value] : options.native) add(static_cast<CUjit_option>(name), value);
}

ErrorDetails JitArguments::failure(CUresult result, std::string_view doing, const backend::Code& code) const {
  ErrorDetails details = driver::failure_of<Vendor>(result, doing);
  details.log = written(errors_);
  if (code.format == ModuleFormat::ptx) locate_error(details, code.name);
  return details;
}

/// The driver takes a number in the place of a pointer. A later value replaces an earlier one.
void JitArguments::add(CUjit_option name, std::uintptr_t value) {
  const auto index = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
  if (index == names_.size()) names_.push_back(name);
  values_.resize(names_.size());
  values_[index] = std::bit_cast<void*>(value);
}

}  // namespace gantry::cuda

#include "compile/host_code.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "base/os/system.hpp"
#include "base/scanning.hpp"

namespace gantry::compile {
namespace {

using Tokens = std::span<const std::string_view>;
constexpr std::size_t nowhere = std::string_view::npos;

bool has_any(Tokens tokens, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find_first_of(tokens, wanted) != tokens.end();
}

/// The first error, from the word on.
std::string_view first_error(std::string_view log) {
  for (const std::string_view line : text::split(log, '\n')) {
    for (const std::string_view mark : {": error", ": fatal error", ": catastrophic error"}) {
      if (const std::size_t at = line.find(mark); at != nowhere) return line.substr(at);
    }
  }
  return {};
}

/// clang says "'NAME' file not found", and NVRTC `cannot open source file "NAME"`.
std::string_view missing_header(std::string_view error) {
  if (error.find("file not found") == nowhere && error.find("cannot open source file") == nowhere) return {};
  const std::size_t open = error.find_first_of("'\"");
  return open == nowhere ? "" : error.substr(open + 1, error.find(error[open], open + 1) - open - 1);
}

bool is_host_header(std::string_view name) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"sys/", "thrust/", "fcntl.h", "dirent.h", "getopt.h", "pthread.h", "signal.h", "errno.h", "ctype.h", "malloc.h",
       "omp.h", "mpi.h", "windows.h", "cublas", "cudnn", "cufft", "cusparse", "cusolver", "nvrtc.h"});
  // The C++ library's have no extension, and those that suit a device are found.
  return (!name.empty() && name.find_first_of("./") == nowhere) ||
         std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

/// Leaves out comments and the preprocessor's lines. An empty token is the end.
std::string_view take_token(std::string_view& text) {
  for (text = text::past_comments(text); text.starts_with('#'); text = text::past_comments(text)) {
    std::size_t end = text.find('\n');
    while (end != nowhere && text[end - 1] == '\\') end = text.find('\n', end + 1);
    text.remove_prefix(std::min(end, text.size()));
  }
  return text::take_token(text);
}

/// A function or a variable, outside all functions.
struct Declaration {
  /// Up to the body or the semicolon.
  std::vector<std::string_view> head{};
  bool has_body = false;
  bool is_member = false;
};

/// Whether a brace after these opens a namespace or a type.
bool opens_scope(Tokens head) {
  if (head.size() == 2 && head.front() == "extern") return true;
  // Only a function has brackets at the end, but for its qualifiers.
  return has_any(head, {"namespace", "struct", "class", "union", "enum"}) &&
         !has_any(head.last(1), {")", "const", "noexcept"});
}

/// The one that ends first at or after this position.
Declaration declaration_at(std::string_view source, const char* position) {
  Declaration declaration;
  // For each scope that is open, whether it is a type's.
  std::vector<bool> scopes;
  for (std::string_view token = take_token(source); !token.empty(); token = take_token(source)) {
    if (token != "{" && token != ";" && token != "}") {
      declaration.head.push_back(token);
      continue;
    }
    if (token == "{" && opens_scope(declaration.head)) {
      if (source.data() > position) return {};
      scopes.push_back(!has_any(declaration.head, {"namespace", "extern"}));
    } else if (token == "}") {
      if (!scopes.empty()) scopes.pop_back();
    } else {
      declaration.has_body = token == "{";
      declaration.is_member = !scopes.empty() && scopes.back();
      for (int depth = declaration.has_body ? 1 : 0; depth > 0 && !token.empty();) {
        token = take_token(source);
        depth += token == "{" ? 1 : token == "}" ? -1 : 0;
      }
      if (source.data() > position && !declaration.head.empty()) return declaration;
    }
    declaration = {};
  }
  return {};
}

/// A macro may stand for a qualifier. One-letter names are mostly a template's parameters.
bool may_be_macro(std::string_view token) {
  return token.size() > 1 && text::is_in_name(token.front()) && token.front() > '9' && token != "FILE" &&
         std::ranges::none_of(token, [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

/// "the function 'main'"; empty unless the declaration is surely for the host.
std::string host_part(const Declaration& declaration) {
  const Tokens head = declaration.head;
  if (head.empty() || has_any(head, {"__global__", "__device__", "__constant__", "__shared__", "__managed__",
                                     "constexpr", "consteval", "concept", "static_assert", "typedef", "using"}))
    return {};
  const Tokens front(head.begin(), std::ranges::find_first_of(head, std::array<std::string_view, 3>{"(", "=", "["}));
  if (front.size() < 2 || std::ranges::any_of(front.first(front.size() - 1), may_be_macro)) return {};
  const bool is_function = front.size() < head.size() && head[front.size()] == "(";
  if (is_function && declaration.has_body) return text::join("the function '", front.back(), '\'');
  // Kernels may read a constant, and use a type's fields.
  if (declaration.is_member || (!is_function && has_any(front, {"const"}) && !has_any(front, {"string"}))) return {};
  return text::join("the declaration of '", front.back(), '\'');
}

std::string host_part_at(std::string_view source, int line) {
  std::size_t start = 0;
  for (; line > 1; --line) {
    if (start = source.find('\n', start); start++ == nowhere) return {};
  }
  if (text::trim(source.substr(start)).starts_with('#')) return {};
  return host_part(declaration_at(source, source.data() + start));
}

}  // namespace

void blame_host_code(ErrorDetails& failure, const backend::Code& source, const backend::Toolchain& toolchain) {
  constexpr std::string_view advice = "move the host code to a .cpp file, or put it under #ifndef __CUDA_ARCH__";
  if (failure.code != ErrorCode::compilation_failed || source.format != ModuleFormat::cuda) return;
  const auto says = [&](std::string_view words) { return failure.log.find(words) != nowhere; };
  if (says("extern function 'cudaGetParameterBuffer") || says("reference to __global__ function")) {
    failure.message += ": if a kernel launches a kernel, that needs ModuleOptions::dynamic_parallelism";
  } else if (says("Unresolved extern function")) {
    failure.message += text::join(": a function has no definition; if a global points to a host function, ", advice);
  }
  if (failure.line < 1) return;
  if (const std::string_view header = missing_header(first_error(failure.log)); is_host_header(header)) {
    failure.message += text::join(": <", header, "> is a header for the host; with that include, ", advice);
    return;
  }
  const auto holds_error = [&](const std::string& folder) { return failure.file.starts_with(folder + '/'); };
  if (std::ranges::any_of(toolchain.system_folders, holds_error)) return;
  std::string reason;
  const std::optional<std::string> text =
      failure.file == source.name ? source.bytes : os::read_file(failure.file, reason);
  if (const std::string part = text ? host_part_at(text::clean_source(*text), failure.line) : ""; !part.empty())
    failure.message += text::join(": the error is in ", part, ", which has no __device__ or __global__; ", advice);
}

}  // namespace gantry::compile

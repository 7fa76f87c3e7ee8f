#include "cuda/headers.hpp"

#include <filesystem>
#include <map>
#include <optional>
#include <sstream>

#include "base/os/system.hpp"

namespace gantry::cuda {
namespace {

using std::filesystem::path;

struct Include {
  std::string_view name;
  bool quoted;
  /// What follows the name, which may open a comment.
  std::string_view rest;
};

std::optional<Include> parse_include(std::string_view line) {
  for (const std::string_view word : {"#", "include"}) {
    line = text::trim(line);
    if (!line.starts_with(word)) return std::nullopt;
    line.remove_prefix(word.size());
  }
  line = text::trim(line);
  const bool quoted = line.starts_with('"');
  const std::size_t end = line.find(quoted ? '"' : '>', 1);
  if ((!quoted && !line.starts_with('<')) || end == std::string_view::npos) return std::nullopt;
  return Include{line.substr(1, end - 1), quoted, line.substr(end + 1)};
}

class Collector {
 public:
  explicit Collector(const backend::CompileRequest& request) : request_(request) {}

  Program run() && {
    program_.source = renamed(request_.source.bytes, request_.source.name);
    while (program_.headers.size() < files_.size()) {
      const path file = files_[program_.headers.size()];
      std::string reason;
      const std::optional<std::string> raw = os::read_file(file.string(), reason);
      if (!raw) return {request_.source.bytes};  // NVRTC reports it, if the include is not inactive.
      program_.headers.push_back(text::line_directive(file.string()) + renamed(text::clean_source(*raw), file));
    }
    return std::move(program_);
  }

 private:
  /// As NVRTC would find it. The toolkit's own headers are left to it.
  std::optional<path> find(const Include& include, const path& includer) const {
    std::vector<path> folders(request_.include_paths.begin(), request_.include_paths.end());
    if (include.quoted) folders.insert(folders.begin(), includer.parent_path());
    for (const path& folder : folders) {
      if (std::error_code absent; is_regular_file(folder / include.name, absent)) return folder / include.name;
    }
    return std::nullopt;
  }

  /// One name for each file, however it is reached, so that `#pragma once` still works.
  const std::string& name_for(const path& file) {
    const auto [entry, added] = indices_.try_emplace(canonical(file), files_.size());
    if (added) {
      files_.push_back(file);
      program_.header_names.push_back(text::join("gantry-header-", files_.size()));
    }
    return program_.header_names[entry->second];
  }

  std::string renamed(const std::string& source, const path& file) {
    std::string result;
    std::istringstream lines(source);
    for (std::string line; std::getline(lines, line);) {
      const std::optional<Include> include = parse_include(line);
      const std::optional<path> found = include ? find(*include, file) : std::nullopt;
      result += include && found ? text::join("#include <", name_for(*found), '>', include->rest) : line;
      result += '\n';
    }
    return result;
  }

  const backend::CompileRequest& request_;
  Program program_;
  std::vector<path> files_;
  std::map<path, std::size_t> indices_;
};

}  // namespace

Program with_clean_headers(const backend::CompileRequest& request) {
  return request.clean_headers.empty() ? Program{request.source.bytes} : Collector(request).run();
}

}  // namespace gantry::cuda

#include "profiler/analysis/disassembly.hpp"

#include <charconv>

#include "api/src/entry.hpp"
#include "base/os/process.hpp"

namespace gantry::profiler {

Disassembly disassemble(const std::string& nvdisasm, std::string_view cubin, const std::set<std::size_t>& symbols) {
  std::vector<std::string> indices;
  indices.reserve(symbols.size());
  for (const std::size_t index : symbols) indices.push_back(std::to_string(index));
  const os::Finished finished = os::run({.words = {nvdisasm, "--print-code", "--cuda-function-index",
                                                   text::list(indices, ","), os::path_of_attachment(0)},
                                         .attachments = {cubin}});
  if (finished.status.value_or(0) != 0)
    detail::fail(ErrorCode::backend_failure, nvdisasm, " failed: ", text::trim(finished.errors));

  constexpr std::string_view section = ".text.";
  Disassembly sections;
  Disassembly::mapped_type* instructions = nullptr;
  for (std::string_view line : text::split(finished.output, '\n')) {
    line = text::trim(line);
    if (line.starts_with(section) && line.ends_with(':'))
      instructions = &sections[std::string(line.substr(section.size(), line.size() - section.size() - 1))];
    const std::size_t close = line.find("*/");
    if (instructions == nullptr || !line.starts_with("/*") || close == std::string_view::npos || close < 2) continue;
    std::uint64_t offset = 0;
    if (std::from_chars(&line[2], &line[close], offset, 16).ptr != &line[close]) continue;
    line.remove_prefix(close + 2);
    (*instructions)[offset] = text::trim(line.substr(0, line.rfind(';')));
  }
  return sections;
}

}  // namespace gantry::profiler
